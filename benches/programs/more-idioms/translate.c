// Translates text through a table, and sums a second table along the way.
#include <stdio.h>

#ifndef N
#define N 8000
#endif
#ifndef ROUNDS
#define ROUNDS 50000
#endif

unsigned char text[N], translated[N], table[256];
int width[256];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

int translate(int n) {
    int total = 0;
    for (int i = 0; i < n; i++) {
        translated[i] = table[text[i]];
        total += width[text[i]];
    }
    return total;
}

int main(void) {
    for (int i = 0; i < 256; i++) {
        table[i] = next(256);
        width[i] = next(12);
    }
    for (int i = 0; i < N; i++) text[i] = next(256);
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        text[next(N)] = round;
        check += translate(N);
        check += translated[next(N)];
    }
    printf("%ld\n", check);
    return 0;
}
