// Each time step comes back to the whole grid, so skewed tiles take several steps at once. Saves L2 misses.
//   loupec explain --only tile --disable parallelize --cache 32K,256K examples/tile.c
#include <stdio.h>

#ifndef N
#define N 400
#endif

double grid[N][N];

int main(void) {
    for (int j = 0; j < N; j++)
        grid[0][j] = 100;
    for (int t = 0; t < 32; t++)
        for (int i = 1; i < N - 1; i++)
            for (int j = 1; j < N - 1; j++)
                grid[i][j] = (grid[i - 1][j] + grid[i][j] + grid[i + 1][j]) * 0.3125;
    printf("%.17g\n", grid[5][N / 2]);
    return 0;
}
