// A box blur by running sums: along each row, then down each column.
#include <stdio.h>

#ifndef N
#define N 1400
#endif
#ifndef PASSES
#define PASSES 30
#endif
#define WIDTH 7

int image[N][N], rows[N][N];

void blur(void) {
    for (int y = 0; y < N; y++) {
        int sum = 0;
        for (int x = 0; x < N; x++) {
            sum += image[y][x];
            if (x >= WIDTH)
                sum -= image[y][x - WIDTH];
            rows[y][x] = sum / WIDTH;
        }
    }
    for (int x = 0; x < N; x++) {
        int sum = 0;
        for (int y = 0; y < N; y++) {
            sum += rows[y][x];
            if (y >= WIDTH)
                sum -= rows[y - WIDTH][x];
            image[y][x] = sum / WIDTH;
        }
    }
}

int main(void) {
    for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++)
            image[y][x] = (x * x + 3 * y) % 4096 * 16;
    for (int pass = 0; pass < PASSES; pass++)
        blur();
    long total = 0;
    for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++)
            total += image[y][x];
    printf("%ld\n", total);
    return 0;
}
