// Finds the last element that is below a limit.
#include <stdio.h>

#ifndef N
#define N 4000
#endif
#ifndef ROUNDS
#define ROUNDS 200000
#endif

int readings[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

int last_below(int n, int limit) {
    int found = -1;
    for (int i = 0; i < n; i++)
        if (readings[i] < limit) found = i;
    return found;
}

int main(void) {
    for (int i = 0; i < N; i++) readings[i] = next(100000);
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        check += last_below(N, next(1000));
    }
    printf("%ld\n", check);
    return 0;
}
