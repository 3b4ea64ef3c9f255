// Subscripts come from another array.
#include <stdio.h>

#ifndef N
#define N 4000
#endif
#ifndef ROUNDS
#define ROUNDS 80000
#endif

int kind[N];
float amount[N], rate[256], cost[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void price(int n) {
    for (int i = 0; i < n; i++) cost[i] = amount[i] * rate[kind[i]] + 1.5f;
}

int main(void) {
    for (int i = 0; i < 256; i++) rate[i] = next(100) * 0.25f;
    for (int i = 0; i < N; i++) {
        kind[i] = next(256);
        amount[i] = next(1000);
    }
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        kind[next(N)] = round % 256;
        price(N);
        check += cost[next(N)];
    }
    printf("%.17g\n", check);
    return 0;
}
