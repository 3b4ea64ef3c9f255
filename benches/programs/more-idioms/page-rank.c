// Each node sums the ranks of its neighbours, which a list of edges names.
#include <stdio.h>

#ifndef N
#define N 10000
#endif
#ifndef ROUNDS
#define ROUNDS 1500
#endif

int first[N + 1], neighbour[20 * N];
float rank[N], fresh[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void spread(int n) {
    for (int node = 0; node < n; node++) {
        float sum = 0;
        for (int edge = first[node]; edge < first[node + 1]; edge++) sum += rank[neighbour[edge]];
        fresh[node] = 0.15f + 0.07f * sum;
    }
    for (int node = 0; node < n; node++) rank[node] = fresh[node];
}

int main(void) {
    for (int node = 0; node < N; node++) {
        first[node + 1] = first[node] + 4 + next(16);
        for (int edge = first[node]; edge < first[node + 1]; edge++) neighbour[edge] = next(N);
    }
    double check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        rank[next(N)] += 1;
        spread(N);
        check += rank[next(N)];
    }
    printf("%.17g\n", check);
    return 0;
}
