// Both loops carry a dependence, but the work falls into independent diagonal chains. Gains parallel loops.
//   loupec explain --only parallelize examples/parallelize.c
#include <stdio.h>

#ifndef N
#define N 1000
#endif

unsigned a[N][N], b[N][N];

void chains(void) {
    for (int i = 1; i < N; i++)
        for (int j = 1; j < N; j++) {
            a[i][j] += b[i - 1][j];
            b[i][j] = a[i][j - 1] * b[i][j];
        }
}

int main(void) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            a[i][j] = 2 * (i + j);
            b[i][j] = 2 * i * j + 1;
        }
    chains();
    printf("%u %u\n", a[N - 1][N - 1], b[N - 1][N / 2]);
    return 0;
}
