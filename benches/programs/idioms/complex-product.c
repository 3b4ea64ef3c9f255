// Multiplies complex numbers whose parts alternate in one array.
#include <stdio.h>

#ifndef N
#define N 1500
#endif
#ifndef ROUNDS
#define ROUNDS 200000
#endif

float a[2 * N], b[2 * N], product[2 * N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void multiply(int n) {
    for (int i = 0; i < n; i++) {
        product[2 * i] = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
        product[2 * i + 1] = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
    }
}

int main(void) {
    for (int i = 0; i < 2 * N; i++) {
        a[i] = next(100);
        b[i] = next(100);
    }
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        a[next(2 * N)] = round % 100;
        multiply(N);
        check += product[next(2 * N)];
    }
    printf("%.17g\n", check);
    return 0;
}
