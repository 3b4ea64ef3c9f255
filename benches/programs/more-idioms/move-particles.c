// Three like statements, one for each coordinate.
#include <stdio.h>

#ifndef N
#define N 600
#endif
#ifndef ROUNDS
#define ROUNDS 300000
#endif

double position[N][3], velocity[N][3];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void move(int n, double interval) {
    for (int i = 0; i < n; i++) {
        position[i][0] += velocity[i][0] * interval;
        position[i][1] += velocity[i][1] * interval;
        position[i][2] += velocity[i][2] * interval;
    }
}

int main(void) {
    for (int i = 0; i < 3 * N; i++) velocity[i / 3][i % 3] = next(100) - 50;
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        move(N, (next(5) - 2) * 0.25);
        check += position[next(N)][round % 3];
    }
    printf("%.17g\n", check);
    return 0;
}
