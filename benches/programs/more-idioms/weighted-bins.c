// Adds weights into the bins of a histogram.
#include <stdio.h>

#ifndef N
#define N 200000
#endif
#ifndef ROUNDS
#define ROUNDS 1500
#endif

int score[N];
double weight[N], bins[100];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void accumulate(int n) {
    for (int i = 0; i < n; i++) bins[score[i] / 10] += weight[i];
}

int main(void) {
    for (int i = 0; i < N; i++) {
        score[i] = next(1000);
        weight[i] = next(16) * 0.25;
    }
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        score[next(N)] = round % 1000;
        accumulate(N);
        check += bins[next(100)];
    }
    printf("%.17g\n", check);
    return 0;
}
