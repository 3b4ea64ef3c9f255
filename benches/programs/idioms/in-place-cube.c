// Each cell of a cube waits for three neighbours and a division.
#include <stdio.h>

#ifndef N
#define N 300
#endif
#ifndef ROUNDS
#define ROUNDS 2
#endif

int cube[N][N][N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void sweep(int n, int weight) {
    for (int i = 1; i < n; i++)
        for (int j = 1; j < n; j++)
            for (int k = 1; k < n; k++)
                cube[i][j][k] = (cube[i][j][k] + cube[i - 1][j][k] + cube[i][j - 1][k] + cube[i][j][k - 1]) / weight;
}

int main(void) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            for (int k = 0; k < N; k++) cube[i][j][k] = (i * 7 + j * 13 + k * 29) & 1023;
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        sweep(N, 4 + next(2));
        check += cube[N - 1][N - 1][next(N)];
    }
    printf("%ld\n", check);
    return 0;
}
