// Copies the elements that pass a test.
#include <stdio.h>

#ifndef N
#define N 50000
#endif
#ifndef ROUNDS
#define ROUNDS 2000
#endif

int all[N], kept[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

int keep_above(int n, int limit) {
    int count = 0;
    for (int i = 0; i < n; i++)
        if (all[i] > limit) kept[count++] = all[i];
    return count;
}

int main(void) {
    for (int i = 0; i < N; i++) all[i] = next(1000);
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int count = keep_above(N, 300 + next(400));
        check += count + kept[next(count)];
    }
    printf("%ld\n", check);
    return 0;
}
