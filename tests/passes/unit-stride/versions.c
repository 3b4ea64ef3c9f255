#include <stdio.h>

#define N 400

int a[N], b[N];

int by_step(int n, int step) {
    int i;
    for (i = 0; i < n; i += step) a[i] += b[i]; // applied unit-stride: `step == 1` // applied vectorize: lanes
    return i;
}

void by_strides(int n, int from, int to) {
    for (int i = 0; i < n; i++) a[i * to] += b[i * from]; // applied unit-stride: == 1 && // applied vectorize: lanes
}

// `n` is the length of a row.
void transpose(int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) a[i * n + j] += b[j * n + i]; // no unit-stride
}

// The step is 1 at most once.
void sieve(int n) {
    for (int p = 2; p < n; p++)
        for (int i = 2 * p; i < n; i += p) a[i]++; // no unit-stride
}

int main(void) {
    unsigned hash = 0;
    for (int i = 0; i < N; i++) b[i] = i * i % 101;
    for (int step = 1; step <= 3; step++) {
        hash += by_step(N - step, step);
        by_strides(100, step, 1), by_strides(100, 1, step), transpose(20), sieve(N);
        for (int i = 0; i < N; i++) hash = hash * 31 + a[i];
    }
    printf("%u\n", hash);
}
