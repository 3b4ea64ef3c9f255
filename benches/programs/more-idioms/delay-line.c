// Each sample depends on one whose distance is known only at run time.
#include <stdio.h>

#ifndef N
#define N 4000
#endif
#ifndef ROUNDS
#define ROUNDS 100000
#endif

int line[N], dry[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void reverberate(int n, int delay) {
    for (int i = delay; i < n; i++) line[i] = dry[i] + (line[i - delay] >> 1);
}

int main(void) {
    for (int i = 0; i < N; i++) dry[i] = next(2000) - 1000;
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        dry[next(N)] = round % 1000;
        reverberate(N, 20 + next(200));
        check += line[next(N)];
    }
    printf("%ld\n", check);
    return 0;
}
