// A deep Mandelbrot zoom, which needs more than the 24 bits of a float. Compare the escape times
// with -D REAL=float, with --emulate-double, and as it is.
//   loupec run --emulate-double examples/emulate-double.c
#include <stdio.h>

#ifndef REAL
#define REAL double
#endif
#ifndef SIDE
#define SIDE 4
#endif

static int escape_time(REAL cr, REAL ci) {
    REAL zr = 0, zi = 0;
    int n = 0;
    for (; n < 5000 && zr * zr + zi * zi <= 4; n++) {
        REAL real = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci;
        zr = real;
    }
    return n;
}

int main(void) {
    const REAL step = 1e-8 / SIDE, left = -0.743643887037151, top = 0.131825904205330;
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++)
            printf("%5d", escape_time(left + column * step, top + row * step));
        printf("\n");
    }
    return 0;
}
