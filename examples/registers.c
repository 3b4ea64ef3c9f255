// More live values than four registers can hold.
//   loupec analyze allocation -O0 --registers 4 examples/registers.c
#include <stdio.h>

long sum(long n, long k) {
    long s = 0;
    for (long i = 0; i < n; i++)
        s += i * k;
    return s;
}

long fibonacci(long n) {
    long a = 0, b = 1;
    while (n-- > 0) {
        long next = a + b;
        a = b;
        b = next;
    }
    return a;
}

int main(void) {
    printf("%ld %ld\n", sum(10, 3), fibonacci(10));
    return 0;
}
