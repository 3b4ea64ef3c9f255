// Sorts by finding the place of the least element that is left.
#include <stdio.h>

#ifndef N
#define N 3000
#endif
#ifndef ROUNDS
#define ROUNDS 60
#endif

int keys[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void sort(int n, int v[]) {
    for (int i = 0; i < n - 1; i++) {
        int least = i;
        for (int j = i + 1; j < n; j++)
            if (v[j] < v[least]) least = j;
        int kept = v[i];
        v[i] = v[least];
        v[least] = kept;
    }
}

int main(void) {
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < N; i++) keys[i] = next(1000000);
        sort(N, keys);
        check += keys[next(N)];
    }
    printf("%ld\n", check);
    return 0;
}
