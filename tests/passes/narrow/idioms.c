// options: --disable inline
#include <stdio.h>
#include <stdlib.h>

unsigned char a[512], b[512], out[512];
short left[512], right[512];
int whole[512];

// ir has: uadd.sat i8x32
void saturated(void) {
    for (int i = 0; i < 512; i++) {
        int sum = a[i] + b[i];
        out[i] = sum > 255 ? 255 : sum;
    }
}

// The limit is not the type's.
// ir lacks: uadd.sat
void limited(void) {
    for (int i = 0; i < 512; i++) {
        int sum = a[i] + b[i];
        whole[i] = sum > 300 ? 300 : sum;
    }
}

// ir lacks: sad
int sum_of_ints(void) {
    int total = 0;
    for (int i = 0; i < 512; i++) total += whole[i]; // no narrow
    return total;
}

// ir has: sad
int distance(void) {
    int total = 0;
    for (int i = 0; i < 512; i++) total += abs(a[i] - b[i]);
    return total;
}

// ir has: dot
int product(void) {
    int total = 0;
    for (int i = 0; i < 512; i++) total += left[i] * right[i];
    return total;
}

// One factor has 32 bits.
// ir lacks: dot
int mixed_product(void) {
    int total = 0;
    for (int i = 0; i < 512; i++) total += left[i] * whole[i];
    return total;
}

// The machine's average rounds up, which has to be undone.
// ir has: uavg // ir has: sub i8x32
void rounded_down(void) {
    for (int i = 0; i < 512; i++) out[i] = (out[i] + b[i]) / 2;
}

int main(void) {
    for (int i = 0; i < 512; i++) {
        a[i] = i * 7;
        b[i] = 255 - i / 2;
        left[i] = i * 3 - 700;
        right[i] = 900 - i * 5;
        whole[i] = i % 9;
    }
    saturated();
    rounded_down();
    printf("%d %d %d %d %d %d\n", out[3], out[500], sum_of_ints(), distance(), product(), mixed_product());
}
