// A layer of a neural network on a batch of inputs, in flat single-precision arrays.
#include <stddef.h>
#include <stdio.h>

#ifndef N
#define N 640
#endif
#ifndef PASSES
#define PASSES 3
#endif

static float input[N * N], weights[N * N], bias[N], output[N * N];

static float rectified(float x) { return x > 0 ? x : 0; }

void layer(size_t batch, size_t width, const float *in, const float *w, const float *b, float *out) {
    for (size_t row = 0; row != batch; row++)
        for (size_t unit = 0; unit != width; unit++) {
            float activation = b[unit];
            for (size_t k = 0; k != width; k++)
                activation += in[row * width + k] * w[k * width + unit];
            out[row * width + unit] = rectified(activation);
        }
}

int main(void) {
    for (int i = 0; i < N * N; i++) {
        input[i] = i % 13 * 0.125f;
        weights[i] = (i % 31 - 15) / 256.0f;
    }
    for (int i = 0; i < N; i++)
        bias[i] = i % 3;
    for (int pass = 0; pass < PASSES; pass++) {
        layer(N, N, input, weights, bias, output);
        for (int i = 0; i < N * N; i++)
            input[i] = output[i];
    }
    double check = 0;
    for (int i = 0; i < N * N; i++)
        check += output[i] * (i % 7);
    printf("%.17g\n", check);
    return 0;
}
