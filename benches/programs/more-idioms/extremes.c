// Finds the least and the greatest float in one pass.
#include <stdio.h>

#ifndef N
#define N 4000
#endif
#ifndef ROUNDS
#define ROUNDS 50000
#endif

float reading[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

float spread(int n, const float v[]) {
    float least = v[0], greatest = v[0];
    for (int i = 1; i < n; i++) {
        least = v[i] < least ? v[i] : least;
        greatest = v[i] > greatest ? v[i] : greatest;
    }
    return greatest - least;
}

int main(void) {
    for (int i = 0; i < N; i++) reading[i] = next(100000) * 0.01f;
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int place = next(N);
        reading[place] = next(110000) * 0.01f;
        check += spread(N, reading);
    }
    printf("%.17g\n", check);
    return 0;
}
