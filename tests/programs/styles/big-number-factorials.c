/* Prints large factorials and Fibonacci numbers from limbs of nine digits. */
#include <inttypes.h>
#include <stdio.h>
#define BASE UINT32_C(1000000000)
typedef uint32_t limb;
typedef struct { int size; limb d[32]; } big;

static big from(limb v) { big r = {1, {v}}; return r; }

static void scale(big *a, limb m) {
    uint64_t carry = 0;
    for (limb *p = a->d, *e = p + a->size; p != e; ++p) {
        carry += (uint64_t)*p * m;
        *p = carry % BASE;
        carry /= BASE;
    }
    if (carry) a->d[a->size++] = carry;
}

static big add(big a, big b) {
    if (a.size < b.size) return add(b, a);
    limb carry = 0;
    for (int i = 0; i < a.size; i++)
        if ((carry = (a.d[i] += b.d[i] + carry) >= BASE)) a.d[i] -= BASE;
    if (carry) a.d[a.size++] = 1;
    return a;
}

static const char *show(const big *a) {
    static char text[32 * 9 + 1];
    char *p = text + sprintf(text, "%" PRIu32, a->d[a->size - 1]);
    for (int i = a->size - 1; i-- > 0;) p += sprintf(p, "%09" PRIu32, a->d[i]);
    return text;
}

int main(void) {
    big f = from(1), pair[2] = {from(0), from(1)};
    for (limb n = 1; n <= 100; n++) {
        scale(&f, n);
        if (n % 25 == 0) printf("%u! = %s\n", n, show(&f));
    }
    for (int n = 0; n < 300; n++) pair[n & 1] = add(pair[0], pair[1]);
    puts(show(pair));
    printf("%u\n", add(f, f).d[5]);
    return 0;
}
