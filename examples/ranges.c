// Knowing the range of a counter removes checks, sign corrections and a remainder. Saves bounds checks.
//   loupec explain --only ranges examples/ranges.c
#include <stdio.h>

int slots[25];

void deal(int players) {
    int turn = 0;
    for (int card = 0; card < 100; card++) {
        slots[card / 4] += turn;
        turn = (turn + 1) % players;
    }
}

int main(void) {
    deal(7);
    printf("%d %d\n", slots[0], slots[24]);
    return 0;
}
