// The branch depends on the counter alone, and changes once.
#include <stdio.h>

#ifndef N
#define N 4000
#endif
#ifndef ROUNDS
#define ROUNDS 120000
#endif

float level[N], rise[N], fall[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void shape(int n, int peak) {
    for (int i = 0; i < n; i++) {
        if (i < peak)
            level[i] = level[i] * 0.5f + rise[i];
        else
            level[i] = level[i] * 0.25f - fall[i];
    }
}

int main(void) {
    for (int i = 0; i < N; i++) {
        rise[i] = 1 + next(100);
        fall[i] = 1 + next(100);
    }
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        shape(N, next(N));
        check += level[next(N)];
    }
    printf("%.17g\n", check);
    return 0;
}
