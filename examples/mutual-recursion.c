// Two functions that tail-call each other become one loop. Saves calls.
//   loupec explain --only mutual-recursion examples/mutual-recursion.c
#include <stdbool.h>
#include <stdio.h>

bool is_odd(unsigned n);
bool is_even(unsigned n) { return n == 0 ? true : is_odd(n - 1); }
bool is_odd(unsigned n) { return n == 0 ? false : is_even(n - 1); }

int main(void) {
    printf("%d %d\n", is_even(1001), is_odd(1001));
    return 0;
}
