// A divisor that is fixed during a loop gets its magic number at run time. Saves cycles.
//   loupec explain --only invariant-division --disable inline,specialize examples/invariant-division.c
#include <stdio.h>

long sum_of_quotients(long n, long d) {
    long sum = 0;
    for (long i = 0; i < n; i++)
        sum += i * i / d;
    return sum;
}

int main(void) {
    printf("%ld %ld\n", sum_of_quotients(1000, 7), sum_of_quotients(1000, -1));
    return 0;
}
