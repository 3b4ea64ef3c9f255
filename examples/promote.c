// A global stays in a register while a loop updates it. Saves loads.
//   loupec explain --only promote examples/promote.c
#include <stdio.h>

unsigned seed = 1;

void skip(int n) {
    for (int i = 0; i < n; i++)
        seed = seed * 1664525u + 1013904223u;
}

int main(void) {
    skip(1000);
    printf("%u\n", seed);
    return 0;
}
