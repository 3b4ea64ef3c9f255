// Identities that hold for integers, and fail for floats. Saves operations.
//   loupec explain --only simplify --disable inline,specialize examples/simplify.c
#include <stdio.h>

int whole(int a, int x, int y) { return (a * x + a * y) * 1 + 0; }

double real(double x) { return x + 0.0; }

int main(void) {
    printf("%d %g\n", whole(2, 3, 4), real(-0.0));
    return 0;
}
