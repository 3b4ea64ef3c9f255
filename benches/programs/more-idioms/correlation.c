// A dot product of 16-bit samples, in a wider sum.
#include <stdio.h>

#ifndef N
#define N 4000
#endif
#ifndef ROUNDS
#define ROUNDS 150000
#endif

short signal[N], pattern[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

int correlate(int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += signal[i] * pattern[i];
    return sum;
}

int main(void) {
    for (int i = 0; i < N; i++) {
        signal[i] = next(1000) - 500;
        pattern[i] = next(200) - 100;
    }
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        signal[next(N)] = round % 500;
        check += correlate(N);
    }
    printf("%ld\n", check);
    return 0;
}
