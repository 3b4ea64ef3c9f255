#include <stdio.h>

#define N 256

int ring[N], out[N];

// ir has: i32x16
void neighbours(int n) {
    for (int i = 0; i < n; i++) // applied split: `(i + 1) % n` // applied vectorize: lanes
        out[i] += ring[(i + n - 1) % n] - 2 * ring[(i + 1) % n];
}

int trailing(int n) {
    int before = n - 1;
    for (int i = 0; i < n; i++) { // applied split: `before` // applied vectorize: lanes
        out[i] += ring[before];
        before = i;
    }
    return before;
}

int clamped(int n) {
    int i;
    for (i = n - 1; i >= 0; i--) // applied split: pieces // applied vectorize: lanes
        out[i] += ring[i > 0 ? i - 1 : 0] + 3 * ring[i + 1 < n ? i + 1 : n - 1];
    return i;
}

// The modulus may be anything, and the first subscript anywhere.
void repeated(int first, int last, int period) {
    for (int i = first; i <= last; i++) out[i - first] += ring[100 + i % period]; // applied split: `i % period`
}

void masked(unsigned start, unsigned mask) {
    for (unsigned i = 0; i < N; i++) out[i] += ring[(start + i) & mask]; // applied split: pieces
}

int by_hand(int n, int at) {
    for (int i = 0; i < N; i++) { // applied split: `at` // applied vectorize: lanes
        out[i] += ring[at];
        at = at + 1 == n ? 0 : at + 1;
    }
    return at;
}

// Each piece would have four iterations.
void short_period(int n) {
    for (int i = 0; i < n; i++) out[i] += ring[i % 4]; // no split
}

// The subscript does not move by ones.
void scattered(int n) {
    for (int i = 0; i < n; i++) out[i] += ring[i * 7 % n]; // no split
}

int main(void) {
    unsigned hash = 0;
    for (int i = 0; i < N; i++) ring[i] = i * i % 101;
    for (int n = N; n > 0; n -= 17) {
        neighbours(n), short_period(n), scattered(n);
        repeated(-90, n - 91, n / 3 + 1), repeated(2147483646 - n / 2, 2147483646, -50);
        masked(-n, 63), masked(n, n - 1);
        hash += trailing(n) + clamped(n) + by_hand(n, n / 2);
        for (int i = 0; i < N; i++) hash = hash * 31 + out[i];
    }
    printf("%u\n", hash);
}
