// Records of 3 to 30 elements, whose offsets the enclosing loop adds up.
#include <stdio.h>

#ifndef N
#define N 200
#endif
#ifndef ROUNDS
#define ROUNDS 120000
#endif

int size[N], fields[30 * N], mask[30];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void scramble(int n) {
    int offset = 0;
    for (int record = 0; record < n; record++) {
        for (int i = 0; i < size[record]; i++) fields[offset + i] = (fields[offset + i] >> 1) + mask[i];
        offset += size[record];
    }
}

int main(void) {
    for (int i = 0; i < N; i++) size[i] = 3 + next(28);
    for (int i = 0; i < 30; i++) mask[i] = next(1000);
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        mask[next(30)] = round % 1000;
        scramble(N);
        check += fields[next(3 * N)];
    }
    printf("%ld\n", check);
    return 0;
}
