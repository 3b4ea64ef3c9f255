// Literals, promotions and conversions, and the library's arithmetic.
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

const double root = 1.0 / 3 + (2 > 1 ? 4 : 5);
long unsigned int wide = -1;
int 变量 = 3;

int main(void) {
    printf("%d %d %d %d %d %d\n", 0x1F, 017, 0b101, '\377', '\x41', '\n');
    printf("%zu %zu %zu %zu %zu\n", sizeof 2147483648, sizeof 0x80000000, sizeof 'a', sizeof 1.f, sizeof(1 < 2));
    printf("%d %d %d\n", -1 < 0xFFFFFFFF, -1 < 4294967295, -1L < 1u);
    printf("%a %a %a %a\n", 0x1.8p1, 0x.8p-1073, 0x1.00000000000008p0, 0x1.000000000000080000000000000000001p0);
    printf("%a %a %a %a\n", 0x1.000001p0f, 0x1.000003p0f, 0x1.8p-149f, 1.00000005960464477539062500001f);
    printf("%g %g %g %.17g %lu %d\n", .5e1, 5., 1E-2, root, wide, 变量);
    printf("a\tb\\\"\101\u00e9|%s|%c\n", "x" "y", 'z');

    char c = 127;
    unsigned char u = 200;
    short s = -3;
    uint16_t h = 65535;
    c++, u += 100, s >>= 1, h *= h;
    printf("%d %d %d %d %d %zu\n", c, u, s, h, ~u, sizeof(c + u));
    bool b = 256, z = 0.0;
    b++, z -= 0.5;
    printf("%d %d %d %g\n", b, z, b + z, (double)b / 2);

    int i = -7;
    unsigned n = 7;
    long l = i;
    printf("%d %d %u %ld %ld %lu\n", i / 2, i % 2, i / n, l / n, (long)(unsigned)i, (uint64_t)i >> 60);
    printf("%d %d %ld %d\n", i >> 1L, 1 << n, 1L << 40, (i < n) + !i + !!i);
    i *= 1.5, n /= -1, l %= 4u, u /= -2;
    printf("%d %u %ld %d %d\n", i, n, l, u, (signed char)(int)-200.9);
    int old = i++;
    l = n = i = 5 - 8;
    printf("%d %ld %g %u\n", old, l, i ? 1 : 0.5, i < 0 ? i : 0u);

    float f = 16777217;
    f += 1.0f;
    printf("%.1f %.1f %.1f\n", f, (float)ULLONG_MAX, (double)UINT_MAX);
    printf("%g %g %g %g %g\n", floor(-2.5), ceilf(-2.5f), trunc(-2.5), round(-2.5), fmod(7.5, 2));
    printf("%lld %d %ld %a %g\n", llround(2.5), abs(i), labs(LONG_MIN + 1), sqrtf(2), fma(2, 3, pow(2, 3)));
    printf("%d %d %d %d\n", !!isnan(NAN), isnan(f), !!isinf(-INFINITY), isinf(DBL_MAX));
    printf("%d %ld %a %a %.17g\n", INT_MIN, INT64_MAX, FLT_EPSILON, DBL_MIN, M_PI);
}
