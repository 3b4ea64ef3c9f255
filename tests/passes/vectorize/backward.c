#include <stdio.h>

int a[400], b[400], offsets[3] = {0, 3, 17};

// ir lacks: reverse
void down(void) {
    for (int i = 399; i >= 0; i--) a[i] = a[i] > b[i] ? a[i] - 1 : b[i] * 2; // applied vectorize: lanes
}

// ir has: reverse
void mirrored(void) {
    for (int i = 0; i < 400; i++) a[i] += b[399 - i]; // applied vectorize: lanes
}

// The guard finds that the offset is not negative, so every cell is read before it is written.
void behind(int row) {
    for (int i = 399; i >= offsets[row]; i--) a[i] += a[i - offsets[row]]; // applied vectorize: lanes
}

void either_way(int offset) {
    for (int i = 299; i >= 100; i--) a[i] += a[i - offset]; // applied disambiguate: the guard // applied vectorize: 16 lanes
}

int main(void) {
    for (int i = 0; i < 400; i++) a[i] = i * i % 31, b[i] = i % 29;
    down();
    mirrored();
    for (int row = 0; row < 3; row++) behind(row), either_way(row - 1);
    unsigned hash = 0;
    for (int i = 0; i < 400; i++) hash = hash * 31 + a[i];
    printf("%u\n", hash);
}
