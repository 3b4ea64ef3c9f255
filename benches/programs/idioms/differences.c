// Delta encoding: a scalar hands each element to the next iteration.
#include <stdio.h>

#ifndef N
#define N 4000
#endif
#ifndef ROUNDS
#define ROUNDS 120000
#endif

int samples[N], deltas[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void encode(int n) {
    int previous = 0;
    for (int i = 0; i < n; i++) {
        int scaled = samples[i] * 3 + 1;
        deltas[i] = scaled - previous;
        previous = scaled;
    }
}

int main(void) {
    for (int i = 0; i < N; i++) samples[i] = next(1000);
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        samples[next(N)] = round % 1000;
        encode(N);
        check += deltas[next(N)];
    }
    printf("%ld\n", check);
    return 0;
}
