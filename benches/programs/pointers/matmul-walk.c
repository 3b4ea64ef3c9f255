// The product of `loops/matmul.c`, by pointers that walk along a row and down a column.
#include <stdio.h>
#include <stdlib.h>

#ifndef N
#define N 820
#endif

int main(void) {
    double *a = malloc(sizeof(double[N][N])), *b = malloc(sizeof(double[N][N]));
    double *c = calloc(N * N, sizeof *c);
    double *p = a, *q = b;
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            *p++ = (i * 17 + j * 29) % 101 / 101.0 - 0.4;
            *q++ = (i * 43 + j * 11) % 103 / 103.0 - 0.6;
        }
    }

    double *out = c;
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            const double *row = a + i * N, *column = b + j;
            double sum = 0.0;
            for (int k = 0; k < N; k++, column += N)
                sum += *row++ * *column;
            *out++ = sum;
        }
    }

    double check = 0.0;
    p = c;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            check += *p++ * ((i * 7 + j * 13) % 32 - 15.5);
    printf("%.17g\n", check);
    free(a);
    free(b);
    free(c);
    return 0;
}
