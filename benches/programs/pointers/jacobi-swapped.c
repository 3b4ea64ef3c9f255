// The relaxation of `loops/jacobi-2d.c`, on two blocks that change places after each step.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef N
#define N 1000
#endif
#ifndef STEPS
#define STEPS 250
#endif

int main(void) {
    double (*grid)[N] = malloc(sizeof(double[N][N])), (*next)[N] = malloc(sizeof(double[N][N]));
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            grid[i][j] = 1.0 + (i * i + 3 * j * j + i * j) % 997 / 997.0;
    memcpy(next, grid, sizeof(double[N][N]));

    for (int t = 0; t < STEPS; t++) {
        for (int i = 1; i < N - 1; i++)
            for (int j = 1; j < N - 1; j++)
                next[i][j] = (grid[i - 1][j] + grid[i + 1][j]
                            + grid[i][j - 1] + grid[i][j + 1]) / 4;
        double (*old)[N] = grid;
        grid = next;
        next = old;
    }

    double check = 0.0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            check += grid[i][j] * ((i * 7 + j * 13) % 32 - 15.5);
    printf("%.17g\n", check);
    free(grid);
    free(next);
    return 0;
}
