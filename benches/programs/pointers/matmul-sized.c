// The product of `matmul-heap.c`, with the same run-time size, on global arrays.
#include <stdio.h>
#include <stdlib.h>

#ifndef N
#define N 820
#endif

double a[N * N], b[N * N], c[N * N];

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
    return 0;
}
