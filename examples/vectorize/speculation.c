// Lanes look for a record, or for the way out, and scalar code redoes a strip that has one.
//   loupec explain --only vectorize examples/vectorize/speculation.c
#include <stdio.h>

#define N 4000

float height[N] = {3, 1, 4, 1, 5, 9, 2, 6};

int main(void) {
    float top = 0;
    int peak = 0;
    for (int i = 0; i < N; i++)
        if (height[i] > top) top = height[i], peak = i;
    int shore = 0;
    while (height[shore] > 0) shore++;
    printf("%d %d\n", peak, shore);
    return 0;
}
