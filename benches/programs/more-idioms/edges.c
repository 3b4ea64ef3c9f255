// The first and the last iteration are special, and the loop asks for them each time.
#include <stdio.h>

#ifndef N
#define N 3000
#endif
#ifndef ROUNDS
#define ROUNDS 100000
#endif

float height[N], slope[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void differentiate(int n) {
    for (int i = 0; i < n; i++) {
        if (i == 0)
            slope[i] = height[1] - height[0];
        else if (i == n - 1)
            slope[i] = height[i] - height[i - 1];
        else
            slope[i] = (height[i + 1] - height[i - 1]) * 0.5f;
    }
}

int main(void) {
    for (int i = 0; i < N; i++) height[i] = next(1000);
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        height[next(N)] = round % 1000;
        differentiate(N);
        check += slope[next(N)];
    }
    printf("%.17g\n", check);
    return 0;
}
