// A table of which only two rows are kept, and those take turns.
#include <stdio.h>

#ifndef N
#define N 4000
#endif
#ifndef ROUNDS
#define ROUNDS 800
#endif

int paths[2][N], toll[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

int descend(int rows) {
    int now = 0;
    for (int row = 0; row < rows; row++) {
        for (int i = 1; i < N - 1; i++) {
            int left = paths[now][i - 1], right = paths[now][i + 1];
            paths[1 - now][i] = toll[i] + (left < right ? left : right);
        }
        now = 1 - now;
    }
    return paths[now][N / 2];
}

int main(void) {
    for (int i = 0; i < N; i++) toll[i] = next(10);
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        toll[next(N)] = round % 10;
        check += descend(100);
    }
    printf("%ld\n", check);
    return 0;
}
