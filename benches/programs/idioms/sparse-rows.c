// A sparse matrix, stored by rows, times a vector.
#include <stdio.h>

#ifndef N
#define N 20000
#endif
#define MOST 24
#ifndef ROUNDS
#define ROUNDS 700
#endif

int start[N + 1], column[N * MOST];
double entry[N * MOST], x[N], y[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void multiply(int n) {
    for (int row = 0; row < n; row++) {
        double sum = 0;
        for (int at = start[row]; at < start[row + 1]; at++) sum += entry[at] * x[column[at]];
        y[row] = sum;
    }
}

int main(void) {
    for (int row = 0; row < N; row++) {
        start[row + 1] = start[row] + 8 + next(MOST - 8);
        for (int at = start[row]; at < start[row + 1]; at++) {
            column[at] = (row + next(500)) % N;
            entry[at] = next(100) * 0.01;
        }
        x[row] = next(100);
    }
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        x[next(N)] = round % 100;
        multiply(N);
        check += y[next(N)];
    }
    printf("%.17g\n", check);
    return 0;
}
