// A multiplication and an addition fuse in a block that allows it. Saves cycles.
//   loupec explain --only contract --disable inline,specialize examples/contract.c
#include <stdio.h>

double quadratic(double x) {
#pragma loupec fp(contract)
    return (3 * x + 2) * x + 1;
}

int main(void) {
    printf("%g\n", quadratic(1.5));
    return 0;
}
