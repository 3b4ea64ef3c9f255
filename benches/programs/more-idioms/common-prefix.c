// Compares two strings up to their first difference or their end.
#include <stdio.h>

#ifndef N
#define N 6000
#endif
#ifndef ROUNDS
#define ROUNDS 100000
#endif

char first[N + 1], second[N + 1];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

int common(const char a[], const char b[]) {
    int i = 0;
    while (a[i] != 0 && a[i] == b[i]) i++;
    return i;
}

int main(void) {
    for (int i = 0; i < N; i++) first[i] = second[i] = 'a' + next(26);
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int at = next(N);
        second[at]++;
        check += common(first, second);
        second[at]--;
    }
    printf("%ld\n", check);
    return 0;
}
