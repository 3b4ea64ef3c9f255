// Finds the first place of a minimum.
#include <stdio.h>
#include <math.h>

#ifndef N
#define N 4000
#endif
#ifndef ROUNDS
#define ROUNDS 50000
#endif

float values[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

int nearest(int n, float target) {
    int place = 0;
    float best = fabsf(values[0] - target);
    for (int i = 1; i < n; i++) {
        float distance = fabsf(values[i] - target);
        if (distance < best) {
            best = distance;
            place = i;
        }
    }
    return place;
}

int main(void) {
    for (int i = 0; i < N; i++) values[i] = next(100000);
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        check += nearest(N, next(100000));
    }
    printf("%ld\n", check);
    return 0;
}
