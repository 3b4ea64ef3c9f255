// A program may take the library's names for itself, even after their headers, which gcc refuses.
#define INFINITY 1000
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

#define INT_MIN 5
#define INT64_C(x) (x + 1)
#define PRIu8 "x"
#define uintptr_t char

const double M_PI = 3;
const long INTMAX_MAX = 6;
unsigned long intmax_t = 7;
short first, ptrdiff_t[2] = {8, 9}, uintmax_t, last;
double PRIi64 = 0.5;
int bool = 2, __STDC__ = 3;

static uint64_t UINT64_C(long x) { return x * 2; }
static int corner(char (*intptr_t)[2], const size_t *int_fast8_t) { return intptr_t[0][1] + *int_fast8_t; }
static int shadowed(int EOF) { return EOF; }

int main(void) {
    char letters[1][2] = {{1, 2}};
    size_t one = 1;
    for (long i = 0, int_least8_t, j = 2; i < j; i++) uintmax_t += int_least8_t = 2;
    printf("%d %d %d %" PRIu8 " %zu\n", INFINITY, INT_MIN, INT64_C(1), 255, sizeof(uintptr_t));
    printf("%g %ld %lu %d %d %g\n", M_PI, INTMAX_MAX, intmax_t, ptrdiff_t[1], uintmax_t, PRIi64);
    printf("%d %d %lu %d %d %d\n", bool, __STDC__, UINT64_C(one), corner(letters, &one), shadowed(4), EOF);
#if DBL_DIG == 15
    puts("a constant needs no header");
#endif
}
