// Dekker's product and Knuth's two-sum recover what float arithmetic rounds away.
// They come through -O2 bit for bit. With --fast-math, the compiler warns that they do not.
#include <stdio.h>

static void two_sum(float a, float b, float &sum, float &error) {
    sum = a + b;
    float b_kept = sum - a;
    error = (a - (sum - b_kept)) + (b - b_kept);
}

static void split(float a, float *high, float *low) {
    float scaled = a * 8193.0f;
    *high = scaled - (scaled - a);
    *low = a - *high;
}

static void two_product(float a, float b, float &product, float &error) {
    float a_high, a_low, b_high, b_low;
    split(a, &a_high, &a_low);
    split(b, &b_high, &b_low);
    product = a * b;
    error = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low;
}

void show(float a, float b) {
    float high, low;
    two_sum(a, b, high, low);
    printf("sum %a + %a\n", high, low);
    two_product(a, b, high, low);
    printf("product %a + %a\n", high, low);
}

int main(void) {
    show(1.0f / 3, 1e-3f);
    show(3.1415927f, 2.7182817f);
    return 0;
}
