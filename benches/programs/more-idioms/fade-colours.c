// Scales each channel of each pixel, in a loop over the channels.
#include <stdio.h>

#ifndef N
#define N 4000
#endif
#ifndef ROUNDS
#define ROUNDS 30000
#endif

unsigned char picture[N][4], faded[N][4];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void fade(int n, unsigned char level) {
    for (int i = 0; i < n; i++)
        for (int channel = 0; channel < 4; channel++) faded[i][channel] = picture[i][channel] * level >> 8;
}

int main(void) {
    for (int i = 0; i < 4 * N; i++) picture[i / 4][i % 4] = next(256);
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        fade(N, next(256));
        check += faded[next(N)][round % 4];
    }
    printf("%ld\n", check);
    return 0;
}
