// Counts bytes: a reduction into the cells of an array.
#include <stdio.h>

#ifndef N
#define N 4000000
#endif
#ifndef ROUNDS
#define ROUNDS 120
#endif

unsigned char text[N];
int counts[256];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void count(int n) {
    for (int i = 0; i < n; i++) counts[text[i]]++;
}

int main(void) {
    for (int i = 0; i < N; i++) text[i] = next(256);
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        text[next(N)] = round;
        count(N);
        check += counts[next(256)];
    }
    printf("%ld\n", check);
    return 0;
}
