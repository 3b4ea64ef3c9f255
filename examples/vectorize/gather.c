// Each lane reads a cell of its own, once all of their subscripts have passed the check.
//   loupec explain --only vectorize examples/vectorize/gather.c
#include <stdio.h>

#define N 4000

int kind[N] = {1, 2};
float rate[10] = {1, 1.5f, 2}, amount[N] = {10, 20, 30}, cost[N];

int main(void) {
    for (int i = 0; i < N; i++)
        cost[i] = amount[i] * rate[kind[i]] + 1;
    printf("%g %g\n", cost[1], cost[N - 1]);
    return 0;
}
