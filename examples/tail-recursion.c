// Recursion becomes a loop, unless an accumulator would change the rounding. Saves calls.
//   loupec explain --only tail-recursion examples/tail-recursion.c
#include <stdio.h>

int gcd(int a, int b) { return b == 0 ? a : gcd(b, a % b); }

long factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

// With `--fp reassociate` this is a loop too, and its last digits change.
double harmonic(int n) { return n == 0 ? 0 : 1.0 / n + harmonic(n - 1); }

int main(void) {
    printf("%d %ld %.17g\n", gcd(84, 36), factorial(20), harmonic(1000));
    return 0;
}
