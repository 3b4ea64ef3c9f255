// options: --cache 1K,4K --disable inline
#include <stdio.h>

#define N 3000
int a[N], b[N], c[N], grid[60][60], rows[60], few[100];

long three(void) {
    for (int i = 0; i < N; i++) b[i] = a[i] + i; // applied adjoin: 3 nests // applied schedule: fusion
    for (int i = 0; i < N; i++) c[i] = 2 * b[i];
    long sum = 0;
    for (int i = 0; i < N; i++) sum += c[i];
    return sum;
}

void deep(void) {
    for (int i = 0; i < 60; i++) // applied adjoin: 2 nests // applied schedule: fusion
        for (int j = 0; j < 60; j++) grid[i][j] += i - j;
    for (int i = 0; i < 60; i++)
        for (int j = 0; j < 60; j++) rows[i] ^= grid[i][j];
}

void backward(void) {
    for (int i = 0; i < N; i++) b[i] += 1; // no adjoin
    for (int i = 0; i < N; i++) a[i] = b[N - 1 - i];
}

void needs_the_sum(void) {
    int sum = 0;
    for (int i = 0; i < N; i++) sum += a[i] & 3; // no adjoin
    for (int i = 0; i < N; i++) a[i] -= sum;
}

void small(void) {
    for (int i = 0; i < 100; i++) few[i] = i; // no adjoin
    for (int i = 0; i < 100; i++) few[i] *= 3;
}

void prints_between(void) {
    for (int i = 0; i < N; i++) c[i] += 1; // no adjoin
    printf("%d\n", c[N - 1]);
    for (int i = 0; i < N; i++) c[i] *= 3;
}

int main(void) {
    printf("%ld\n", three());
    deep();
    backward();
    needs_the_sum();
    small();
    prints_between();
    printf("%d %d %d %d\n", a[5], c[N - 1], rows[59], few[99]);
}
