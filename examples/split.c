// Only the last cell of a ring has a neighbour that wraps around. The others run in lanes. Saves cycles.
//   loupec explain --only split,vectorize examples/split.c
#include <stdio.h>

#define N 1000

int ring[N], rise[N];

int main(void) {
    for (int i = 0; i < N; i++)
        ring[i] = i * i;
    for (int i = 0; i < N; i++)
        rise[i] = ring[(i + 1) % N] - ring[i];
    printf("%d %d\n", rise[0], rise[N - 1]);
    return 0;
}
