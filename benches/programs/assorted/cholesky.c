// Cholesky factorisation, row by row, with a helper for the dot products.
#include <math.h>
#include <stdio.h>

#ifndef N
#define N 1100
#endif

static double a[N][N];

static double less_products(double value, const double *x, const double *y, int count) {
    for (int k = 0; k < count; ++k)
        value -= x[k] * y[k];
    return value;
}

int main(void) {
    for (int i = 0; i < N; ++i)
        for (int j = 0; j < N; ++j)
            a[i][j] = i == j ? N : 1.0 / (1 + (i + j) % 17);

    for (int i = 0; i < N; ++i) {
        for (int j = 0; j < i; ++j)
            a[i][j] = less_products(a[i][j], a[i], a[j], j) / a[j][j];
        a[i][i] = sqrt(less_products(a[i][i], a[i], a[i], i));
    }

    double check = 0;
    for (int i = 0; i < N; ++i)
        for (int j = 0; j <= i; ++j)
            check += a[i][j] * (j % 5);
    printf("%.17g\n", check);
    return 0;
}
