// Naive recursion. With `--disable tabulate` it measures the cost of calls.
#include <stdio.h>

#ifndef N
#define N 38
#endif

long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

int main(void) {
    printf("%ld\n", fib(N));
    return 0;
}
