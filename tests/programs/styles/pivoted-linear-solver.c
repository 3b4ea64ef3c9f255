/* Solves a linear system by LU decomposition with partial pivoting. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int factor(size_t n, double (*restrict a)[n], size_t order[static n])
{
    for (size_t k = 0; k < n; k++) {
        size_t p = k;
        for (size_t i = k + 1; i < n; i++)
            if (fabs(a[i][k]) > fabs(a[p][k])) p = i;
        if (a[p][k] == 0) return -1;
        if ((order[k] = p) != k) {
            double row[n];
            memcpy(row, a[k], sizeof row);
            memcpy(a[k], a[p], sizeof a[k]);
            memcpy(a[p], row, sizeof *a);
        }
        for (size_t i = k + 1; i < n; i++) {
            double *ai = a[i], f = ai[k] /= a[k][k];
            for (size_t j = k + 1; j < n; j++) ai[j] -= f * a[k][j];
        }
    }
    return 0;
}

int main(void)
{
    size_t n = 24;
    int status = EXIT_FAILURE;
    double (*a)[n] = malloc(sizeof(double[n][n])), *x = calloc(n, sizeof *x);
    size_t *order = malloc(n * sizeof *order);
    if (!a || !x || !order) goto done;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) x[i] += j * (a[i][j] = rand() / (RAND_MAX + 1.0) - 0.5);
    if (factor(n, a, order)) goto done;
    for (size_t i = 0; i < n; i++) { double t = x[i]; x[i] = x[order[i]]; x[order[i]] = t; }
    for (size_t i = 0; i < n; i++) for (size_t j = 0; j < i; j++) x[i] -= a[i][j] * x[j];
    for (size_t i = n; i--;) {
        for (size_t j = i + 1; j < n; j++) x[i] -= a[i][j] * x[j];
        printf("x[%zu] = %.17g\n", i, x[i] /= a[i][i]);
    }
    status = EXIT_SUCCESS;
done:
    free(order); free(x); free(a);
    return status;
}
