// options: -O1
#include <stdio.h>

int from_anywhere(int n, int count, int x) {
    int sum = 0;
    if (x < 0 || x >= n) return 0;
    for (int i = 0; i < count; i++) sum += x = (x + 1) % n; // applied ranges: conditional move
    return sum;
}

// ir has: urem
unsigned from_too_far(unsigned n, unsigned x) {
    while (x % 7 != 3) x = (x + 1) % n;
    return x;
}

// ir lacks: rem // ir lacks: check
unsigned long widened(unsigned long x, int k) { return x % (1u << k); } // applied ranges: power of two

// With `k == 31`, the divisor is not a power of two.
// ir has: urem
unsigned long sign_extended(unsigned long x, int k) { return x % (1 << k); }

int main(void) {
    int k = getchar() + 32;
    printf("%d %u\n", from_anywhere(k, 99, 7), from_too_far(k, 1000));
    printf("%lu %lu\n", widened(-5, k), sign_extended(-5, k));
}
