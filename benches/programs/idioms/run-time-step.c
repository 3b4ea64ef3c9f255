// The step is an argument, and is nearly always 1.
#include <stdio.h>

#ifndef N
#define N 4000
#endif
#ifndef ROUNDS
#define ROUNDS 100000
#endif

float total[N], part[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void gather(int first, int n, int step) {
    for (int i = first; i < n; i += step) total[i] += part[i];
}

int main(void) {
    for (int i = 0; i < N; i++) part[i] = next(5) - 2;
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        gather(round % 8, N, next(100) ? 1 : 3);
        check += total[next(N)];
    }
    printf("%.17g\n", check);
    return 0;
}
