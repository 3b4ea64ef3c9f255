// Iterations of `i` and `k` run together, and share their loads and stores. Saves L1 misses.
//   loupec explain --only unroll-and-jam examples/unroll-and-jam.c
#include <stdio.h>

#ifndef N
#define N 200
#endif

double a[N][N], c[N][N];

int main(void) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            a[i][j] = i - 0.5 * j;
    for (int i = 0; i < N; i++)
        for (int k = 0; k < N; k++)
            for (int j = 0; j < N; j++)
                c[i][j] += a[i][k] * a[k][j];
    printf("%.17g\n", c[N - 1][N / 2]);
    return 0;
}
