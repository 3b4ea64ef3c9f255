// Every call passes the same base, so the callee divides by a constant. Saves cycles.
//   loupec explain --only specialize examples/specialize.c
#include <stdio.h>

static void print_in(int n, int base) {
    if (n >= base)
        print_in(n / base, base);
    putchar('0' + n % base);
}

int main(void) {
    print_in(100, 7);
    putchar('\n');
    return 0;
}
