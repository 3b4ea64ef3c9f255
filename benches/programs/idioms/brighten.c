// Adds two images of bytes, without overflowing.
#include <stdio.h>

#ifndef N
#define N 12000
#endif
#ifndef ROUNDS
#define ROUNDS 200000
#endif

unsigned char base[N], light[N], mixed[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void brighten(int n) {
    for (int i = 0; i < n; i++) {
        int sum = base[i] + light[i];
        mixed[i] = sum > 255 ? 255 : sum;
    }
}

int main(void) {
    for (int i = 0; i < N; i++) {
        base[i] = next(256);
        light[i] = next(128);
    }
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        light[next(N)] = round;
        brighten(N);
        check += mixed[next(N)];
    }
    printf("%ld\n", check);
    return 0;
}
