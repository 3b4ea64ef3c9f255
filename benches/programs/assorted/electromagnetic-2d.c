// Finite differences in time for Maxwell's equations in a plane, with a source along one edge.
#include <stdio.h>

#ifndef N
#define N 900
#endif
#ifndef STEPS
#define STEPS 200
#endif

float ex[N][N], ey[N][N], hz[N][N];

int main(void) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            hz[i][j] = 1 + (i * 7 + j * 3) % 19;

    for (int t = 0; t < STEPS; t++) {
        for (int j = 0; j < N; j++)
            ey[0][j] = t % 8;
        for (int i = 1; i < N; i++)
            for (int j = 0; j < N; j++)
                ey[i][j] -= 0.5f * (hz[i][j] - hz[i - 1][j]);
        for (int i = 0; i < N; i++)
            for (int j = 1; j < N; j++)
                ex[i][j] -= 0.5f * (hz[i][j] - hz[i][j - 1]);
        for (int i = 0; i < N - 1; i++)
            for (int j = 0; j < N - 1; j++)
                hz[i][j] -= 0.7f * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
    }

    double check = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            check += hz[i][j] * ((i + 2 * j) % 5);
    printf("%.17g\n", check);
    return 0;
}
