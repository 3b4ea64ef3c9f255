// Floats are regrouped only in a block that allows it. Saves operations.
//   loupec explain --only reassociate --disable inline,specialize examples/reassociate.c
#include <stdio.h>

double loose(double a, double x, double y) {
#pragma loupec fp(reassociate)
    return a * x + a * y;
}

double strict(double a, double x, double y) { return a * x + a * y; }

int main(void) {
    printf("%g %g\n", loose(0.5, 3, 4), strict(0.5, 3, 4));
    return 0;
}
