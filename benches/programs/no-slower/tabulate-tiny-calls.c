// A tiny recursion that is called millions of times must not pay for a table at each call.
#include <stdio.h>
#ifndef N
#define N 40000000
#endif
int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
int main(void) {
    long sum = 0;
    for (int i = 0; i < N; i++) sum += fib(i & 3);
    printf("%ld\n", sum);
    return 0;
}
