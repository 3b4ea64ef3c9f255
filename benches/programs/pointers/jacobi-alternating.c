// The relaxation of `jacobi-swapped.c`, on two global arrays that take turns.
#include <stdio.h>
#include <string.h>

#ifndef N
#define N 1000
#endif
#ifndef STEPS
#define STEPS 250
#endif

double grid[N][N], next[N][N];

int main(void) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            grid[i][j] = 1.0 + (i * i + 3 * j * j + i * j) % 997 / 997.0;
    memcpy(next, grid, sizeof(double[N][N]));

    for (int t = 0; t < STEPS; t += 2) {
        for (int i = 1; i < N - 1; i++)
            for (int j = 1; j < N - 1; j++)
                next[i][j] = (grid[i - 1][j] + grid[i + 1][j]
                            + grid[i][j - 1] + grid[i][j + 1]) / 4;
        for (int i = 1; i < N - 1; i++)
            for (int j = 1; j < N - 1; j++)
                grid[i][j] = (next[i - 1][j] + next[i + 1][j]
                            + next[i][j - 1] + next[i][j + 1]) / 4;
    }

    double check = 0.0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            check += grid[i][j] * ((i * 7 + j * 13) % 32 - 15.5);
    printf("%.17g\n", check);
    return 0;
}
