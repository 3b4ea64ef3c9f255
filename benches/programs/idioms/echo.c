// An echo: each sample depends on the one four places back.
#include <stdio.h>

#ifndef N
#define N 4000
#endif
#ifndef ROUNDS
#define ROUNDS 60000
#endif

float input[N], output[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void echo(int n) {
    for (int i = 4; i < n; i++) output[i] = input[i] + 0.5f * output[i - 4];
}

int main(void) {
    for (int i = 0; i < N; i++) input[i] = next(200) - 100;
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        input[next(N)] = round % 200 - 100;
        echo(N);
        check += output[next(N)];
    }
    printf("%.17g\n", check);
    return 0;
}
