// A product of 3 by 3 matrices with run-time extents must not pay for tiles and threads at each call.
#include <stdio.h>
#ifndef N
#define N 5000000
#endif
void multiply(int n, int m, int p, double a[n][m], double b[m][p], double c[n][p]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < p; j++) {
            c[i][j] = 0;
            for (int k = 0; k < m; k++) c[i][j] += a[i][k] * b[k][j];
        }
}
double repeat(int n, int times) {
    double a[n][n], b[n][n], c[n][n], total = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            a[i][j] = i + j;
            b[i][j] = i - j;
        }
    for (int t = 0; t < times; t++) {
        a[0][1] = t & 7;
        multiply(n, n, n, a, b, c);
        total += c[0][n - 1];
    }
    return total;
}
int main(void) {
    for (int n = 2; n <= 4; n++) printf("%.1f\n", repeat(n, n == 3 ? N : 1000));
    return 0;
}
