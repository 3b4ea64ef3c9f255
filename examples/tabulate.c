// Naive recursion takes polynomial time once it has a table. Try -D COUNT=90. Saves cycles.
//   loupec explain --only tabulate examples/tabulate.c
#include <stdio.h>

#ifndef COUNT
#define COUNT 20
#endif

long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

long choose(int n, int k) { return k == 0 || k == n ? 1 : choose(n - 1, k - 1) + choose(n - 1, k); }

int main(void) {
    printf("%ld %ld\n", fib(COUNT), choose(COUNT / 2, COUNT / 4));
    return 0;
}
