// Solves an upper triangular system for many right-hand sides, one column at a time.
#include <stdio.h>

#ifndef N
#define N 800
#endif

double upper[N][N], x[N][N];

int main(void) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            upper[i][j] = i == j ? N : (i * 3 + j) % 11 - 5;
            x[i][j] = (i + 5 * j) % 23;
        }

    for (int column = 0; column < N; column++) {
        int i = N;
        while (i-- > 0) {
            for (int k = N - 1; k > i; k--)
                x[i][column] -= upper[i][k] * x[k][column];
            x[i][column] /= upper[i][i];
        }
    }

    double check = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            check += x[i][j] * ((i + j) % 9);
    printf("%.17g\n", check);
    return 0;
}
