// Counts the falls in a series, and notes the size of the last.
#include <stdio.h>

#ifndef N
#define N 4000
#endif
#ifndef ROUNDS
#define ROUNDS 100000
#endif

long price[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

long last_fall(int n) {
    long size = 0;
    int falls = 0;
    for (int day = 1; day < n; day++)
        if (price[day] < price[day - 1]) {
            size = price[day - 1] - price[day];
            falls++;
        }
    return size + falls;
}

int main(void) {
    for (int i = 0; i < N; i++) price[i] = 20 * i + next(22);
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        price[next(N)] += round % 2;
        check += last_fall(N);
    }
    printf("%ld\n", check);
    return 0;
}
