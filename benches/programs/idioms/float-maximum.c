// A maximum written with a comparison, as most people write it.
#include <stdio.h>

#ifndef N
#define N 4000
#endif
#ifndef ROUNDS
#define ROUNDS 60000
#endif

double heights[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

double highest(int n) {
    double top = heights[0];
    for (int i = 1; i < n; i++)
        if (heights[i] > top) top = heights[i];
    return top;
}

int main(void) {
    for (int i = 0; i < N; i++) heights[i] = next(100000) - 50000;
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        heights[next(N)] = round % 70000;
        check += highest(N);
    }
    printf("%.17g\n", check);
    return 0;
}
