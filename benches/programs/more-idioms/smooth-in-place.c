// Smooths in place, with two scalars that remember what was overwritten.
#include <stdio.h>

#ifndef N
#define N 3000
#endif
#ifndef ROUNDS
#define ROUNDS 80000
#endif

double level[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void smooth(int n, double v[]) {
    double older = 0, old = 0;
    for (int i = 0; i < n; i++) {
        double now = v[i];
        v[i] = 0.25 * (older + now) + 0.5 * old + 1;
        older = old;
        old = now;
    }
}

int main(void) {
    for (int i = 0; i < N; i++) level[i] = next(1000);
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        level[next(N)] = round % 1000;
        smooth(N, level);
        check += level[next(N)];
    }
    printf("%.17g\n", check);
    return 0;
}
