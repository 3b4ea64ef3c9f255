// Smooths a ring: the neighbour of the first element is the last.
#include <stdio.h>

#ifndef N
#define N 4000
#endif
#ifndef ROUNDS
#define ROUNDS 120000
#endif

float ring[N], smooth[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void average(int n) {
    int before = n - 1;
    for (int i = 0; i < n; i++) {
        smooth[i] = (ring[before] + ring[i]) * 0.5f;
        before = i;
    }
}

int main(void) {
    for (int i = 0; i < N; i++) ring[i] = next(1000);
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        ring[next(N)] = round % 1000;
        average(N);
        check += smooth[next(N)];
    }
    printf("%.17g\n", check);
    return 0;
}
