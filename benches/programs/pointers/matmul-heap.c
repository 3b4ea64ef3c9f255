// The product of `loops/matmul.c`, on flat blocks from `malloc`.
#include <stdio.h>
#include <stdlib.h>

#ifndef N
#define N 820
#endif

static double *new_matrix(int n) { return malloc(sizeof(double) * n * n); }

static void multiply(int n, const double *a, const double *b, double *c) {
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            double sum = 0.0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
    }
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : N;
    double *a = new_matrix(n), *b = new_matrix(n), *c = new_matrix(n);
    if (!a || !b || !c) return 1;
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            a[i * n + j] = (i * 17 + j * 29) % 101 / 101.0 - 0.4;
            b[i * n + j] = (i * 43 + j * 11) % 103 / 103.0 - 0.6;
        }
    }

    multiply(n, a, b, c);

    double check = 0.0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            check += c[i * n + j] * ((i * 7 + j * 13) % 32 - 15.5);
    printf("%.17g\n", check);
    free(a);
    free(b);
    free(c);
    return 0;
}
