// Conditional stores, inside a loop that might print.
#include <stdio.h>

#ifndef N
#define N 2000
#endif
#ifndef ROUNDS
#define ROUNDS 300
#endif

double heat[N], source[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void simulate(int steps, double limit) {
    for (int step = 0; step < steps; step++) {
        for (int i = 0; i < N; i++)
            if (source[i] > limit) heat[i] = heat[i] * 0.5 + source[i];
        if (heat[0] < 0) printf("the heat is negative at step %d\n", step);
    }
}

int main(void) {
    for (int i = 0; i < N; i++) source[i] = next(100);
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        simulate(500, next(100));
        check += heat[next(N)];
    }
    printf("%.17g\n", check);
    return 0;
}
