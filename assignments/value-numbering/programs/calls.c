// A call may give a new result each time, and may change memory.
#include <stdio.h>

int tickets;

int next_ticket(void) { return ++tickets; }

int main(void) {
    int before = tickets;
    int first = next_ticket(), second = next_ticket();
    int after = tickets;
    printf("%d %d %d %d\n", before, first, second, after);

    int letter = getchar(), other = getchar();
    printf("%c %c\n", letter, other);
    return 0;
}
