// Each lane gets `previous` from its neighbour.
//   loupec explain --only vectorize examples/vectorize/recurrence.c
#include <stdio.h>

#define N 4000

int level[N] = {3, 1, 4, 1, 5}, rise[N];

int main(void) {
    int previous = 0;
    for (int i = 0; i < N; i++) {
        rise[i] = level[i] - previous;
        previous = level[i];
    }
    printf("%d %d\n", rise[2], rise[5]);
    return 0;
}
