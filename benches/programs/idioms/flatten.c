// Writes a matrix out in a line, with a running subscript.
#include <stdio.h>

#ifndef N
#define N 60
#endif
#ifndef ROUNDS
#define ROUNDS 200000
#endif

float left[N][N], right[N][N], line[N * N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void flatten(int n) {
    int at = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) line[at++] = left[i][j] * right[i][j];
}

int main(void) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            left[i][j] = next(100);
            right[i][j] = next(100);
        }
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        left[round % N][next(N)] = round % 100;
        flatten(N);
        check += line[next(N * N)];
    }
    printf("%.17g\n", check);
    return 0;
}
