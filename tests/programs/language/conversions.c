// Each operator on each pair of types. A row of the output is one left type.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

uint64_t hash;
static void mix(uint64_t value, size_t size) { hash = (hash ^ value) * 1099511628211u + size; }

// The value, the size and the signedness of the result.
#define SEE(e) mix((int64_t)(e), sizeof(e) + 16 * ((e) * 0 - 1 < 0))
#define ARITHMETIC(A, x, B, y) { \
    A a = x; B b = y; \
    SEE(a + b), SEE(a / b), SEE(a < b), SEE(a ? b : a); \
    a += b, SEE(a); }
#define BITS(A, x, B, y) { \
    A a = x; B b = y; \
    SEE(a * b), SEE(a % b), SEE(a ^ b), SEE(a >> (b & 7)), SEE((B)a); \
    a /= b, SEE(a); }
#define WITH_INTEGERS(TRY, A, x, y) \
    TRY(A, x, bool, y) TRY(A, x, char, y) TRY(A, x, uint16_t, y) \
    TRY(A, x, unsigned, y) TRY(A, x, long long, y) TRY(A, x, size_t, y)
#define ROW(A) \
    WITH_INTEGERS(ARITHMETIC, A, 100, 7) ARITHMETIC(A, 100, float, 2.5) \
    ARITHMETIC(A, 100, double, -0.5) printf("%016lx", hash);
#define INTEGER_ROW(A) ROW(A) WITH_INTEGERS(BITS, A, -100, -7) printf(" %016lx\n", hash);

int main(void) {
    INTEGER_ROW(_Bool)
    INTEGER_ROW(signed char)
    INTEGER_ROW(unsigned char)
    INTEGER_ROW(short int)
    INTEGER_ROW(int)
    INTEGER_ROW(uint32_t)
    INTEGER_ROW(unsigned long int)
    ROW(float)
    putchar('\n');
}
