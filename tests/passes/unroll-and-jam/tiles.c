// options: --disable tile,parallelize
#include <stdio.h>

#define SIDE 77
double a[SIDE][SIDE], b[SIDE][SIDE], c[SIDE][SIDE];

void product(int n, int m) {
    for (int i = 0; i < n; i++) // applied unroll-and-jam: 3 iterations of `i` by 3 iterations of `k`
        for (int k = 0; k < m; k++)
            for (int j = 0; j < n; j++) c[i][j] += a[i][k] * b[k][j];
}

void triangle(int n, int m, double x[][SIDE], double y[][SIDE]) {
    for (int i = 0; i < n; i++) // applied unroll-and-jam: independent results
        for (int j = 0; j <= i; j++) {
            double dot = 0;
            for (int k = 0; k < m; k++) dot += x[i][k] * x[j][k];
            y[i][j] += dot;
        }
}

void recurrence(int n, int side, double x[][side]) {
    for (int i = 1; i < n; i++) // applied unroll-and-jam: waits
        for (int j = 1; j < n; j++) x[i][j] = (x[i][j - 1] + x[i - 1][j]) / 2.5;
}

void ahead_in_the_row_above(int n, double x[][SIDE]) {
    for (int i = 1; i < n; i++) // no unroll-and-jam
        for (int j = 1; j < n - 1; j++) x[i][j] = (x[i][j - 1] + x[i - 1][j + 1]) / 2.5;
}

void nothing_shared(int n, double x[][SIDE], double y[][SIDE]) {
    for (int i = 0; i < n; i++) // no unroll-and-jam
        for (int j = 0; j < n; j++) x[i][j] += y[i][j] / 3;
}

int main(void) {
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++) a[i][j] = i * j % 13 / 3.0, b[i][j] = (i + j) % 7;
    for (int n = 0; n <= SIDE; n += 11) {
        product(n, SIDE - n / 2);
        triangle(n, SIDE - n / 3, a, c);
        recurrence(n, SIDE, b);
        ahead_in_the_row_above(n, c);
        nothing_shared(n, b, a);
        double check = 0;
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++) check += (b[i][j] + c[i][j]) * (i - 2 * j);
        printf("%a\n", check);
    }
}
