// Trees of operations that one instruction can cover.
//   loupec emit mir -O0 --unchecked --backend own examples/selection.c
#include <stdio.h>

double a[100];
long c[100];

double scaled(long i, double x) { return x * a[i + 4]; }

long distance(long x, long y) {
    if (x < y)
        return y - x;
    return x - y;
}

long overwritten(long i, long j, long y) {
    long old = c[i];
    c[j] = 0;
    return y + old;
}

int main(void) {
    a[5] = 1.5;
    c[2] = 40;
    printf("%g %ld %ld\n", scaled(1, 3), distance(3, 10), overwritten(2, 2, 2));
    return 0;
}
