// A linear search, which leaves its loop early.
#include <stdio.h>

#ifndef N
#define N 4000
#endif
#ifndef ROUNDS
#define ROUNDS 150000
#endif

int keys[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

int find(int n, int key) {
    for (int i = 0; i < n; i++)
        if (keys[i] == key) return i;
    return -1;
}

int main(void) {
    for (int i = 0; i < N; i++) keys[i] = next(8000);
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        check += find(N, next(8000));
    }
    printf("%ld\n", check);
    return 0;
}
