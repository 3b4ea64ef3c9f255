#include <stdio.h>

#define N 203

float z[2 * N], w[2 * N], even[2 * N - 1], out[N];
unsigned char rgb[N][3], grey[N];
short wide[9 * N];

// ir has: shuffle f32x8 // ir lacks: extract
void square(int n) {
    for (int i = 0; i < n; i++) { // applied vectorize: `z` has a stride of 2
        w[2 * i] = z[2 * i] * z[2 * i] - z[2 * i + 1] * z[2 * i + 1];
        w[2 * i + 1] = 2 * z[2 * i] * z[2 * i + 1];
    }
}

// The array ends with the last cell that is read, so the interpreter would stop a load that went further.
void every_other(void) {
    for (int i = 0; i < N; i++) out[i] += even[2 * i] * 3; // applied vectorize: stride of 2
}

void from_the_end(void) {
    for (int i = 0; i < N; i++) out[i] += even[2 * (N - 1 - i)] * 5; // applied vectorize: stride of 2
}

void to_grey(int n) {
    for (int i = 0; i < n; i++) grey[i] = (rgb[i][0] + 2 * rgb[i][1] + rgb[i][2]) / 4; // applied vectorize: stride of 3
}

void exchange(int n) {
    for (int i = n - 1; i >= 0; i--) { // applied vectorize: stride of 3
        unsigned char red = rgb[i][0];
        rgb[i][0] = rgb[i][2] + i;
        rgb[i][1] ^= red;
        rgb[i][2] = red;
    }
}

// ir lacks: shuffle
void far_apart(void) {
    for (int i = 0; i < N; i++) grey[i] += wide[9 * i];
}

// Each odd cell needs the one before, so only the even ones can have lanes.
void chained(int n) {
    for (int i = 1; i < n; i++) { // applied vectorize: distribution: for S1
        z[2 * i] = z[2 * i - 1] + 1;
        z[2 * i + 1] = z[2 * i] * 0.5f;
    }
}

int main(void) {
    unsigned hash = 0;
    for (int i = 0; i < 2 * N - 1; i++) z[i] = i % 13, even[i] = i % 7, wide[4 * i] = i;
    for (int i = 0; i < 3 * N; i++) rgb[i / 3][i % 3] = i * i;
    for (int n = N; n > 0; n -= 29) {
        square(n), every_other(), from_the_end(), exchange(n), to_grey(n), far_apart(), chained(n);
        for (int i = 0; i < N; i++) hash = hash * 31 + (int)(w[2 * i] + 3 * w[2 * i + 1] + out[i]) + grey[i] + rgb[i][i % 3];
    }
    printf("%u\n", hash);
}
