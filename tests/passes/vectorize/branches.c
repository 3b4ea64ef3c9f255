#include <math.h>
#include <stdio.h>

#define N 203

double a[N], b[N];

// ir lacks: select f64x
void two_halves(int n, int peak) {
    for (int i = 0; i < n; i++) // applied vectorize: lanes
        if (i < peak) a[i] = a[i] * 0.5 + b[i];
        else b[i] = b[i] * 0.25 - a[i];
}

// ir has: any
void costly(int n) {
    for (int i = 0; i < n; i++) // applied vectorize: a branch skips it unless some lane needs it
        if (a[i] > 40) b[i] = sqrt(a[i]) / (1 + sqrt(a[i] - 2));
}

// ir lacks: any
void cheap(int n) {
    for (int i = 0; i < n; i++) // applied vectorize: lanes
        if (a[i] > 40) b[i] = a[i] + 1;
}

// Every lane would call the library for the sake of one.
void through_the_library(int n) {
    for (int i = 0; i < n; i++) // missed vectorize: times as fast
        if (a[i] > 40) b[i] = round(a[i] * 0.3);
}

int main(void) {
    unsigned hash = 0;
    for (int i = 0; i < N; i++) a[i] = i * i % 47;
    for (int n = N; n >= 0; n -= 29) {
        costly(n), cheap(n / 2), through_the_library(n / 3), two_halves(n, 300 - 2 * n);
        for (int i = 0; i < N; i++) hash = hash * 31 + (int)(64 * a[i] + 256 * b[i]);
    }
    printf("%u\n", hash);
}
