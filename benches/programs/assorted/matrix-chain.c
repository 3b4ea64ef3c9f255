// The cheapest way to bracket a product of matrices, by the length of the sub-chain.
#include <limits.h>
#include <stdio.h>

#ifndef N
#define N 1000
#endif

long side[N + 1], cost[N][N];

int main(void) {
    for (int i = 0; i <= N; i++)
        side[i] = 5 + i * i % 89;
    for (int span = 1; span < N; span++)
        for (int i = 0; i + span < N; i++) {
            int j = i + span;
            long least = LONG_MAX;
            for (int k = i; k < j; k++) {
                long candidate = cost[i][k] + cost[k + 1][j] + side[i] * side[k + 1] * side[j + 1];
                if (candidate < least)
                    least = candidate;
            }
            cost[i][j] = least;
        }
    printf("%ld\n", cost[0][N - 1]);
    return 0;
}
