#include <stdio.h>

#define SIDE 800
unsigned a[SIDE][SIDE], b[SIDE][SIDE], v[SIDE + 1], histogram[64];

// ir has: parallel @
void rows(int n) {
    for (int i = 0; i < n; i++) // applied parallelize: `i` carries no dependence
        for (int j = 0; j <= i; j++) a[i][j] = b[i][j] = i * 5 + j;
}

// ir lacks: parallel @
void brief(void) {
    for (int i = 0; i < 100; i++) v[i] = i; // missed parallelize: too few
}

void columns(int n) {
    for (int i = 1; i < n; i++) // applied parallelize: `j` carries no dependence
        for (int j = 0; j < n; j++) a[i][j] += a[i - 1][j] >> 1;
}

void chains(int n) {
    for (int i = 1; i < n; i++) // applied parallelize: P = i - j for S1, P = i - j + 1 for S2
        for (int j = 1; j < n; j++) {
            a[i][j] += b[i - 1][j];
            b[i][j] = a[i][j - 1] * b[i][j];
        }
}

void shifted(int n) {
    for (int i = 0; i < n; i++) // applied parallelize: P = i for S1, P = i + 1 for S2
        for (int j = 0; j < n; j++) {
            v[i] += a[i][j];
            b[i][j] = v[i + 1];
        }
}

void table(int n) {
    for (int i = 1; i < n; i++) // applied parallelize: wavefront
        for (int j = 1; j < n; j++) a[i][j] = a[i - 1][j] * 3 + (a[i][j - 1] >> 1) + b[i][j];
}

void colliding(int n) {
    for (int i = 0; i < n; i++) // missed parallelize: `i` carries
        for (int j = 0; j < n; j++) histogram[a[i][j] % 64]++;
}

int main(void) {
    rows(SIDE);
    brief();
    columns(SIDE);
    chains(SIDE);
    table(SIDE);
    shifted(SIDE);
    colliding(SIDE);
    unsigned hash = 0;
    for (int i = 0; i < SIDE; i++) hash = hash * 31 + b[i][i] + v[i] + histogram[i % 64];
    printf("%u\n", hash);
}
