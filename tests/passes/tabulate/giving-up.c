// options: -O1
#include <stdio.h>

// The first descent misses thousands of times in a row, and the table must still take over after it.
unsigned long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); } // applied tabulate: keeps a table

// While its table rests, it is a loop.
long walk(int i, int j) {
    if (i == 0 || j == 0) return 1;
    return walk(i - 1, j) + walk(i, j - 1); // applied tail-recursion: became a jump
}

unsigned long choose(int n, int k) { return k == 0 || k == n ? 1 : choose(n - 1, k - 1) + choose(n - 1, k); } // applied tabulate: keeps a table

float decay(float x, short n) { return n < 1 ? x : decay(x + 0.5f, n - 1) - decay(x - 0.5f, n - 1) / 2; } // applied tabulate: keeps a table

int main(void) {
    for (int n = 0; n < 12; n++) printf("%lu ", fib(n));
    printf("%lu %lu %g\n", fib(3000), choose(300, 150), decay(1, 12));
}
