// Every operand here is invariant, but memory changes, and each call must happen.
#include <stdio.h>

int total = 1, tickets;

int next_ticket(void) { return ++tickets; }

int main(void) {
    for (int i = 0; i < 3; i++)
        total = total * 2;
    for (int i = 0; i < 3; i++) {
        printf("%d ", tickets);
        next_ticket();
    }
    for (int i = 0; i < 3; i++)
        putchar('*');
    for (int i = 0; i < tickets - 3; i++)
        total = 0;
    printf(" %d\n", total);
    return 0;
}
