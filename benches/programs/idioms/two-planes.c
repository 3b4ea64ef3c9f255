// A stencil whose two planes take turns.
#include <stdio.h>

#ifndef N
#define N 400
#endif
#ifndef ROUNDS
#define ROUNDS 30
#endif

double u[2][N][N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void relax(int steps) {
    for (int t = 0; t < steps; t++)
        for (int i = 1; i < N - 1; i++)
            for (int j = 1; j < N - 1; j++)
                u[(t + 1) % 2][i][j] =
                    0.25 * (u[t % 2][i - 1][j] + u[t % 2][i + 1][j] + u[t % 2][i][j - 1] + u[t % 2][i][j + 1]);
}

int main(void) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) u[0][i][j] = u[1][i][j] = 1 + next(1000);
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        relax(100);
        check += u[0][N / 2][next(N)];
    }
    printf("%.17g\n", check);
    return 0;
}
