// Sums Euler's totient function, which a sieve finds.
#include <stdio.h>

#ifndef N
#define N 1000000
#endif
#ifndef ROUNDS
#define ROUNDS 20
#endif

int totient[N + 1];

long totient_sum(int limit) {
    for (int n = 0; n <= limit; n++)
        totient[n] = n;
    for (int p = 2; p <= limit; p++)
        if (totient[p] == p)
            for (int n = p; n <= limit; n += p)
                totient[n] -= totient[n] / p;
    long sum = 0;
    for (int n = 1; n <= limit; n++)
        sum += totient[n];
    return sum;
}

int main(void) {
    long total = 0;
    for (int round = 0; round < ROUNDS; round++)
        total += totient_sum(N - round);
    printf("%ld\n", total);
    return 0;
}
