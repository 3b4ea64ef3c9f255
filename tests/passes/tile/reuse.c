// options: --cache 1K,32K
#include <math.h>
#include <stdio.h>

#define SIDE 101
double a[SIDE][SIDE], b[SIDE][SIDE], c[SIDE][SIDE];

void product(void) {
    for (int i = 0; i < SIDE; i++) // applied tile: tiles of 16 of `k`
        for (int k = 0; k < SIDE; k++)
            for (int j = 0; j < SIDE; j++) c[i][j] += a[i][k] * b[k][j];
}

void small_product(void) {
    for (int i = 0; i < 30; i++) // no tile
        for (int k = 0; k < 30; k++)
            for (int j = 0; j < 30; j++) c[i][j] += a[i][k] * b[k][j];
}

void stencil(int steps) {
    for (int t = 0; t < steps; t++) { // applied tile: skewed by 2 // applied parallelize: wavefront
        for (int i = 1; i < SIDE - 1; i++)
            for (int j = 0; j < SIDE; j++) b[i][j] = (a[i - 1][j] + a[i + 1][j]) / 2;
        for (int i = 1; i < SIDE - 1; i++)
            for (int j = 0; j < SIDE; j++) a[i][j] = (b[i - 1][j] + b[i + 1][j]) / 2;
    }
}

void mirrored(int steps) {
    for (int t = 0; t < steps; t++) // missed tile: no skew
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++) a[i][j] += a[SIDE - 1 - i][j] / 8;
}

void costly(int steps) {
    for (int t = 0; t < steps; t++) // missed tile: arithmetic and not memory
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++) b[i][j] = fmod(fmod(b[i][j] * 9, 7) * 5, 3);
}

void transpose(void) {
    for (int i = 0; i < SIDE; i++) // applied tile: a column of `c`
        for (int j = 0; j < SIDE; j++) b[i][j] += c[j][i];
}

int main(void) {
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++) a[i][j] = i * j % 13, b[i][j] = (i + j) % 7;
    stencil(37);
    mirrored(5);
    product();
    small_product();
    costly(2);
    transpose();
    double check = 0;
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++) check += (a[i][j] + b[i][j]) * (i - 2 * j);
    printf("%a\n", check);
}
