// Turns red, green and blue bytes into grey ones.
#include <stdio.h>

#ifndef N
#define N 8000
#endif
#ifndef ROUNDS
#define ROUNDS 80000
#endif

unsigned char colour[N][3], grey[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void to_grey(int n) {
    for (int i = 0; i < n; i++) grey[i] = (77 * colour[i][0] + 150 * colour[i][1] + 29 * colour[i][2]) >> 8;
}

int main(void) {
    for (int i = 0; i < N; i++)
        for (int part = 0; part < 3; part++) colour[i][part] = next(256);
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        colour[next(N)][1] = round;
        to_grey(N);
        check += grey[next(N)];
    }
    printf("%ld\n", check);
    return 0;
}
