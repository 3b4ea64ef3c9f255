// Sums the absolute differences of two images, and averages them.
#include <stdio.h>
#include <stdlib.h>

#ifndef N
#define N 8000
#endif
#ifndef ROUNDS
#define ROUNDS 40000
#endif

unsigned char before[N], after[N], between[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

int compare(int n) {
    int distance = 0;
    for (int i = 0; i < n; i++) distance += abs(before[i] - after[i]);
    for (int i = 0; i < n; i++) between[i] = (before[i] + after[i] + 1) >> 1;
    return distance;
}

int main(void) {
    for (int i = 0; i < N; i++) {
        before[i] = next(256);
        after[i] = next(256);
    }
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        after[next(N)] = round;
        check += compare(N);
        check += between[next(N)];
    }
    printf("%ld\n", check);
    return 0;
}
