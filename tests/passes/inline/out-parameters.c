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

// ir lacks: slot // ir lacks: call // ir lacks: load
void show(float a, float b) {
    float high, low;
    two_sum(a, b, high, low);
    printf("sum %a + %a\n", high, low);
    two_product(a, b, high, low);
    printf("product %a + %a\n", high, low);
}
