// `#if` computes in 64 bits, and a macro's expansion is read again with what follows it.
#include <limits.h>
#include <stdint.h>
#include <stdio.h>

#if !(0xFFFFFFFF > -1 && -0x80000000 < 0 && 037777777777 > -1 && 0x7FFFFFFFFFFFFFFF > -1)
#error a literal that fits is signed
#endif
#if 0x8000000000000000 > -1 || 1u > -1 || UINT_MAX > -1 || UINT32_C(1) > -1 || !(USHRT_MAX > -1)
#error these are unsigned
#endif
#if 18446744073709551615 != ULONG_MAX || ~0u != UINT64_MAX || UINT_MAX + 1 != 0x100000000
#error unsigned numbers have 64 bits
#endif
#if 1 << 40 != 0x10000000000 || 1 << 64 || -1 >> 64 != -1 || -1u >> 64 || 8 << -2 != 2 || 8 >> -2 != 32
#error shifts
#endif
#if -8 >> 1u != -4 || -7 / 2 != -3 || -7 % 2 != -1 || UINT64_C(1) << 63 >> 63 != 1
#error signs
#endif
#if (1 ? -1 : 0u) < 0 || !((1u < 2u) > -1) || !(!0u > -1) || '\377' != -1 || 'a' - 'b' >= 0
#error types
#endif

#define SET
#define HAS_SET defined(SET) && !defined UNSET
#if !(HAS_SET)
#error `defined` in a macro
#endif

#define TWICE(statements) statements statements
#define BEGIN_TWICE TWICE(
#define SAME(x) x
#define CALL(f) f
int g = 3, painted = 1;
#define f(a) a * g
#define g(a) f(a)
#define painted SAME(painted) + 1

int main(void) {
    int n = 0;
    BEGIN_TWICE
        n += 1;
#ifdef SET
        n *= 3;
#endif
    )
    printf("%d %d %d %d\n", n, f(2)(9), SAME(SAME(painted)), CALL(SAME)(4));
}
