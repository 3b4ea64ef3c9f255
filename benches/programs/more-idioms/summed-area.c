// Each cell waits for the ones above it and to its left.
#include <stdio.h>

#ifndef N
#define N 600
#endif
#ifndef ROUNDS
#define ROUNDS 400
#endif

double table[N][N], picture[N][N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void integrate(int n) {
    for (int y = 1; y < n; y++)
        for (int x = 1; x < n; x++)
            table[y][x] = picture[y][x] + table[y - 1][x] + table[y][x - 1] - table[y - 1][x - 1];
}

int main(void) {
    for (int i = 0; i < N * N; i++) picture[i / N][i % N] = next(256);
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        picture[round % N][next(N)] = round % 256;
        integrate(N);
        check += table[N - 1][next(N)];
    }
    printf("%.17g\n", check);
    return 0;
}
