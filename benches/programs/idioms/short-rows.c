// Rows of 5 to 36 elements, so that the leftovers matter.
#include <stdio.h>

#ifndef N
#define N 120
#endif
#define WIDE 40
#ifndef ROUNDS
#define ROUNDS 250000
#endif

int length[N];
float rows[N][WIDE], weights[WIDE];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void weigh(int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < length[i]; j++) rows[i][j] = rows[i][j] * 0.5f + weights[j];
}

int main(void) {
    for (int i = 0; i < N; i++) length[i] = 5 + next(32);
    for (int j = 0; j < WIDE; j++) weights[j] = 1 + next(100);
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        weights[next(WIDE)] = 1 + round % 100;
        weigh(N);
        check += rows[next(N)][2];
    }
    printf("%.17g\n", check);
    return 0;
}
