// Splits interleaved stereo into its middle and its side.
#include <stdio.h>

#ifndef N
#define N 1000
#endif
#ifndef ROUNDS
#define ROUNDS 250000
#endif

double stereo[2 * N], middle[N], side[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void split(int frames) {
    for (int i = 0, at = 0; i < frames; i++, at += 2) {
        double left = stereo[at], right = stereo[at + 1];
        middle[i] = (left + right) * 0.5;
        side[i] = (left - right) * 0.5;
    }
}

int main(void) {
    for (int i = 0; i < 2 * N; i++) stereo[i] = next(1000);
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        stereo[next(2 * N)] = round % 1000;
        split(N);
        check += middle[next(N)];
        check += side[next(N)];
    }
    printf("%.17g\n", check);
    return 0;
}
