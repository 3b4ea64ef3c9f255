// A vector update with increments that are nearly always 1.
#include <stdio.h>

#ifndef N
#define N 2000
#endif
#ifndef ROUNDS
#define ROUNDS 200000
#endif

double x[2 * N], y[2 * N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void axpy(int n, double alpha, const double from[], int from_step, double to[], int to_step) {
    for (int i = 0; i < n; i++) to[i * to_step] += alpha * from[i * from_step];
}

int main(void) {
    for (int i = 0; i < 2 * N; i++) x[i] = next(100);
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int step = next(64) ? 1 : 2;
        axpy(N, next(5) - 2, x, step, y, 1 + (round % 50 == 0));
        check += y[next(N)];
    }
    printf("%.17g\n", check);
    return 0;
}
