// Macros and conditionals.
#include <limits.h>
#include <stdio.h>
#define NDEBUG
#include <assert.h>
#pragma once upon a time

#define SIZE (2 + 1)
#define SQUARE(x) ((x) * (x))
#define APPLY(f, x) f(x)
#define ALIAS SQUARE
#define NOTHING()
#define SHOW(...) printf(__VA_ARGS__)
#define SWAP(a, b) \
    do { int saved = a; a = b; \
         b = saved; } while (0)

#if defined(SIZE) && !defined MISSING && SIZE * 2 == 6 && MISSING == 0
#  if -1 < 0u || 0 && 1 / 0
#    define BRANCH 1
#  elif INT_MAX + 1 > 0 && 'a' == 97 && (1 ? 2 : 1 / 0) << 40 > 0
#    define BRANCH 2
#  else
#    error unreachable
#  endif
#elif 1 / 0
#else
it's not C, and @ is no token
#endif

#ifndef INFINITY
#define INFINITY 1000
#endif

int twice(int x) { return 2 * x; }
int self = 1, ping = 10, pong = 20;
#define self (self + 1)
#define ping (pong + 1)
#define pong (ping + 2)
#define twice(x) twice(twice(x))

int main(void) {
    int left = 1, ri\
ght = 2;
    SWAP(left, right);
    SHOW("%d %d %d\n", left, right, BRANCH);
    SHOW("%d %d %d\n", SQUARE(SQUARE(SIZE)), APPLY(SQUARE, (1, 4)), ALIAS
         (5) NOTHING());
    SHOW("%d %d %d %d %d\n", self, ping, pong, twice(twice(1)), (twice)(1));
#undef SIZE
#ifdef SIZE
    puts("still there");
#endif
    assert(0);
    SHOW("SQUARE(2) /* stays */ " "%d\n", INFINITY);
}
