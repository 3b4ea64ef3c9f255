// Lanes keep partial results of a cell in a register, which an `if` around the update must not lose.
#include <stdio.h>

int a[100][100], sums[100], rows[100], columns[100];

int main(void) {
    for (int i = 0; i < 100; i++)
        for (int k = 0; k < 100; k++) {
            a[i][k] = i + k;
            if (i > 0) sums[i] += a[i][k];
        }
    for (int i = 0; i < 100; i++)
        for (int j = 0; j < 100; j++)
            for (int k = 0; k < 100; k++) {
                rows[i] += a[i][k] * a[j][k];
                columns[j] += a[i][k] ^ a[j][k];
            }
    printf("%d %d %d %d\n", sums[0], sums[1], rows[7], columns[7]);
}
