// Nothing uses what these calls return, but each does something.
#include <stdio.h>

int tickets;

int next_ticket(int unused) { return ++tickets; }

int main(void) {
    int first = next_ticket(0);
    int skipped = getchar();
    int written = putchar('#');
    printf("%d %c\n", tickets, getchar());
    return 0;
}
