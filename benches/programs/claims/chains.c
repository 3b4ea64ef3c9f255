// A nest with no parallel loop, which an affine partition splits into independent chains.
#include <stdio.h>

#ifndef N
#define N 1500
#endif
#ifndef PASSES
#define PASSES 60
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
            a[i][j] = 2 * (i + j) + 1;
            b[i][j] = 2 * i * j + 1;
        }
    unsigned hash = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        chains();
        hash = hash * 31 + a[N - 1][N / 2];
    }
    printf("%u %u\n", hash, b[1][1]);
    return 0;
}
