// A cellular automaton on a ring, with both neighbours taken modulo its length.
#include <stdio.h>

#ifndef N
#define N 5000
#endif
#ifndef ROUNDS
#define ROUNDS 20000
#endif

unsigned char cells[N], born[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void generation(int n, const unsigned char from[], unsigned char to[]) {
    for (int i = 0; i < n; i++) to[i] = from[(i + n - 1) % n] ^ (from[i] | from[(i + 1) % n]);
}

int main(void) {
    for (int i = 0; i < N; i++) cells[i] = next(2);
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        generation(N, cells, born);
        generation(N, born, cells);
        check += cells[next(N)];
    }
    printf("%ld\n", check);
    return 0;
}
