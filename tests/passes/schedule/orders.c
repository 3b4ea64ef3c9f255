// options: --cache 1K,16K
#include <stdio.h>

#define SIDE 90
unsigned a[SIDE][SIDE], b[SIDE][SIDE], c[SIDE][SIDE], v[SIDE];

void columns(void) {
    for (int j = 0; j < SIDE; j++) // applied schedule: interchange: `j` is innermost
        for (int i = 1; i < SIDE; i++) a[i][j] = a[i - 1][j] * 3 + j;
}

void against_a_dependence(void) {
    for (int j = 1; j < SIDE; j++) // missed schedule: would reverse the flow dependence (1, -1)
        for (int i = 0; i < SIDE - 1; i++) a[i][j] += a[i + 1][j - 1];
}

void rows(void) {
    for (int i = 0; i < SIDE; i++) // missed schedule: `j` stays innermost
        for (int j = 0; j < SIDE; j++) b[i][j] = a[i][j] ^ i;
}

void expanded(void) {
    for (int j = 0; j < SIDE; j++) { // applied schedule: `hash` is expanded to an array
        unsigned hash = j;
        for (int i = 0; i < SIDE; i++) hash = hash * 31 + a[i][j];
        v[j] += hash;
    }
}

void fused(int steps) {
    for (int t = 0; t < steps; t++) { // applied schedule: the second shifted by 1
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++) b[i][j] = b[i][j] * 3 + t;
        for (int i = 0; i < SIDE - 1; i++)
            for (int j = 0; j < SIDE; j++) c[i][j] = c[i][j] * 5 + b[i + 1][j];
    }
}

void fusion_would_cost_the_threads(int steps) {
    for (int t = 0; t < steps; t++) { // no schedule
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++) b[i][j] = b[i][j] * 3 + t;
        for (int i = 1; i < SIDE - 1; i++)
            for (int j = 0; j < SIDE; j++) c[i][j] = b[i - 1][j] * 5 + b[i + 1][j];
    }
}

void pivot(void) {
    for (int k = 0; k < SIDE; k++) // applied schedule: index-set splitting // applied vectorize: lanes
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++) c[i][j] = c[i][j] * 3 + c[i][k] + (c[k][j] >> 1);
}

int main(void) {
    columns();
    against_a_dependence();
    rows();
    expanded();
    fusion_would_cost_the_threads(2);
    fused(3);
    pivot();
    unsigned hash = 0;
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++) hash = hash * 31 + a[i][j] + b[i][j] + c[i][j] + v[j];
    printf("%u\n", hash);
}
