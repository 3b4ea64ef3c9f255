// options: --passes ssa,schedule --cache 1K,1K
#include <stdio.h>

int n = 8;
unsigned a[14][140], b[9][130][130];

// Once `i` is inside the first copy of `j`, cutting that copy at j == i would reorder its stores.
void pivot_is_outside_one_copy_only(void) {
    for (int i = 0; i <= n; i++) // applied schedule: `i` is innermost // applied schedule: index-set splitting
        for (int j = 0; j < n; j++) {
            for (int k = 0; k < n; k++) b[0][j][k] = b[k + 1][j][i];
            for (int k = 0; k < n; k++) a[i][j] += a[j][k];
        }
}

int main(void) {
    for (int i = 0; i < 9; i++)
        for (int j = 0; j < 13; j++)
            for (int k = 0; k < 13; k++) a[j][k] = b[i][j][k] = i + 3 * j + 7 * k;
    pivot_is_outside_one_copy_only();
    unsigned hash = 0;
    for (int j = 0; j < 13; j++)
        for (int k = 0; k < 13; k++) hash = hash * 31 + a[j][k] + b[0][j][k];
    printf("%u\n", hash);
}
