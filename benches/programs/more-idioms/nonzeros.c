// Lists the places and the values of the elements that are not zero.
#include <stdio.h>

#ifndef N
#define N 40000
#endif
#ifndef ROUNDS
#define ROUNDS 2500
#endif

double dense[N], value[N];
int place[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

int compress(int n) {
    int used = 0;
    for (int i = 0; i < n; i++) {
        if (dense[i] == 0) continue;
        value[used] = dense[i];
        place[used] = i;
        used++;
    }
    return used;
}

int main(void) {
    for (int i = 0; i < N; i++) dense[i] = next(3) ? 0 : 1 + next(100);
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        dense[next(N)] = 1 + round % 7;
        int at = next(compress(N));
        check += value[at] + place[at];
    }
    printf("%.17g\n", check);
    return 0;
}
