// The 0/1 knapsack problem in one row, which is updated from its end.
#include <stdio.h>

#ifndef N
#define N 5000
#endif
#define CAPACITY (20 * N)

int weight[N], value[N], best[CAPACITY + 1];

int max(int a, int b) { return a > b ? a : b; }

int main(void) {
    for (int i = 0; i < N; i++) {
        weight[i] = 20 + i * 7919 % 97;
        value[i] = 1 + i * 104729 % 1009;
    }
    for (int i = 0; i < N; i++)
        for (int room = CAPACITY; room >= weight[i]; room--)
            best[room] = max(best[room], best[room - weight[i]] + value[i]);
    printf("%d %d\n", best[CAPACITY], best[CAPACITY / 3]);
    return 0;
}
