// Independent 64-bit divisions by a number that is known only at run time.
#include <stdio.h>

#ifndef N
#define N 4000
#endif

unsigned long numbers[N];

int main(void) {
    unsigned long seed = 1, total = 0;
    for (int i = 0; i < N; i++) {
        seed = seed * 6364136223846793005ul + 1442695040888963407ul;
        numbers[i] = seed;
    }
    for (int round = 0; round < 5 * N; round++) {
        unsigned long divisor = total % 1000003 + 3;
        for (int i = 0; i < N; i++)
            total += numbers[i] / divisor;
    }
    printf("%lu\n", total);
    return 0;
}
