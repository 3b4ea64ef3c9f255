// A loop that its author has already unrolled four times.
#include <stdio.h>

#ifndef N
#define N 4000
#endif
#ifndef ROUNDS
#define ROUNDS 250000
#endif

float x[N], y[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void add_scaled(int n, float scale) {
    for (int i = 0; i + 3 < n; i += 4) {
        y[i] += scale * x[i];
        y[i + 1] += scale * x[i + 1];
        y[i + 2] += scale * x[i + 2];
        y[i + 3] += scale * x[i + 3];
    }
}

int main(void) {
    for (int i = 0; i < N; i++) x[i] = next(100);
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        add_scaled(N, next(3) - 1);
        check += y[next(N)];
    }
    printf("%.17g\n", check);
    return 0;
}
