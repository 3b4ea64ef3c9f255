// A small recursive function does several levels in each call. Saves calls.
//   loupec explain --only self-inline examples/self-inline.c
#include <stdio.h>

int leaves(int n) { return n < 2 ? 1 : leaves(n / 2) + leaves(n / 3); }

int main(void) {
    printf("%d\n", leaves(10000));
    return 0;
}
