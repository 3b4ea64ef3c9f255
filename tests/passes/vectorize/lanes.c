#include <stddef.h>
#include <stdio.h>

#define SIZE 203
unsigned char bytes[SIZE];
short shorts[SIZE];
int a[SIZE], b[SIZE];
long longs[SIZE];
float singles[SIZE];
double doubles[SIZE];

// ir has: i8x16
void saturate(size_t n) {
    for (size_t i = 0; i < n; i++) bytes[i] = bytes[i] > 200 ? 255 : bytes[i] + 55; // applied vectorize: 32 lanes
}

void widths(unsigned n) {
    for (unsigned i = 0; i < n; i++) shorts[i] = shorts[i] * 3 + bytes[i]; // applied vectorize: lanes
    for (unsigned i = 0; i != n; i++) longs[i] += shorts[i]; // applied vectorize: lanes
    for (unsigned i = n; i-- > 0;) singles[i] = a[i] * 0.3f; // applied vectorize: lanes
    for (unsigned i = 0; i < n; i++) doubles[i] = singles[i] / 3.0; // applied vectorize: lanes
}

// ir has: reverse
void backward(int n) {
    int i = 0;
    while (i < n) { // applied vectorize: lanes
        b[i] = a[n - 1 - i] + i;
        i++;
    }
}

int conditional(int n) {
    int last = -1;
    for (int i = 0; i < n; i++) { // applied vectorize: lanes
        if (a[i] % 2 == 0) b[i] += a[i] * 3 + (b[i] >> 2);
        last = a[i] + 1;
    }
    return last;
}

void distances(int n) {
    for (int i = 0; i < n - 8; i++) a[i + 8] = a[i] + 1; // applied vectorize: 8 lanes
    for (int i = 0; i < n - 1; i++) a[i] = a[i + 1] + 1; // applied vectorize: lanes
    for (int i = 0; i < n - 1; i++) a[i + 1] = a[i] ^ b[i]; // missed vectorize: flow dependence (1)
}

void parted(int n) {
    for (int i = 1; i < n; i++) { // applied vectorize: distribution: for S2
        a[i] += a[i - 1];
        b[i] = b[i] * 7 + a[i - 1] * 3 + (b[i] >> 3);
    }
}

void refused(int n) {
    for (int i = 0; i < n; i++) b[i] += a[bytes[i] % SIZE]; // missed vectorize: by the cost table
    for (int i = 0; i < n; i++) // no vectorize
        if (bytes[i]) b[i] /= bytes[i];
}

int main(void) {
    for (int n = 0; n <= SIZE; n += 29) {
        for (int i = 0; i < SIZE; i++) bytes[i] = a[i] = i * i - 90 * n;
        saturate(n);
        widths(n);
        backward(n);
        int last = conditional(n);
        distances(n);
        parted(n);
        refused(n);
        unsigned long hash = 0;
        for (int i = 0; i < SIZE; i++) hash = hash * 31 + a[i] + b[i] + longs[i] + (long)(doubles[i] * 64);
        printf("%d %lu\n", last, hash);
    }
}
