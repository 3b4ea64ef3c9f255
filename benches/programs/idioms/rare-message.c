// A hot loop inside one that might print: its registers must not spill.
#include <stdio.h>

#ifndef N
#define N 4000
#endif
#ifndef ROUNDS
#define ROUNDS 400
#endif

float position[N], speed[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void advance(int steps, float interval) {
    for (int step = 0; step < steps; step++) {
        for (int i = 0; i < N; i++) position[i] += speed[i] * interval;
        if (position[0] > 1e30f) printf("it escaped at step %d\n", step);
    }
}

int main(void) {
    for (int i = 0; i < N; i++) speed[i] = next(100) - 50;
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        advance(1000, (next(200) - 100) * 0.001f);
        check += position[next(N)];
    }
    printf("%.17g\n", check);
    return 0;
}
