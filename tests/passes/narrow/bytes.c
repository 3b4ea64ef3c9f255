#include <stdio.h>
#include <stdlib.h>

unsigned char a[512], b[512], out[512];
signed char s[512];

// ir has: uavg i8x32 // ir lacks: add i32x32
void average(void) {
    for (int i = 0; i < 512; i++) out[i] = (a[i] + b[i] + 1) / 2; // applied narrow: [0, 255]
}

// ir has: sub i16x32 // ir lacks: i32x32
void edges(void) {
    for (int i = 0; i < 512; i++) {
        int change = abs(3 * s[i] - a[i]) - (s[i] >> 2) % 5;
        out[i] = change > b[i] ? change / 3 : -change;
    }
}

// The product of three bytes can exceed 65535.
// ir has: mul i32x32
void scaled(void) {
    for (int i = 0; i < 512; i++) out[i] = a[i] * b[i] * a[i] / 65536; // no narrow
}

// A count is taken modulo the width.
// ir lacks: sshr i16x32
void shifted(void) {
    for (int i = 0; i < 512; i++) out[i] = s[i] >> 17; // no narrow
}

void show(void) {
    unsigned hash = 0;
    for (int i = 0; i < 512; i++) hash = hash * 31 + out[i];
    printf("%u\n", hash);
}

int main(void) {
    for (int i = 0; i < 512; i++) {
        a[i] = i;
        b[i] = 255 - i / 2;
        s[i] = i * 37;
    }
    average(); show();
    edges(); show();
    scaled(); show();
    shifted(); show();
}
