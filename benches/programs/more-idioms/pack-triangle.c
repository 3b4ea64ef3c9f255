// Packs a triangle into a line, with a subscript that runs on.
#include <stdio.h>

#ifndef N
#define N 90
#endif
#ifndef ROUNDS
#define ROUNDS 150000
#endif

int square[N][N], packed[N * (N + 1) / 2];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void pack(int n, int bias) {
    int k = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            packed[k] = square[i][j] + bias;
            k++;
        }
}

int main(void) {
    for (int i = 0; i < N * N; i++) square[i / N][i % N] = next(100);
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        pack(N, next(10));
        check += packed[next(N * (N + 1) / 2)];
    }
    printf("%ld\n", check);
    return 0;
}
