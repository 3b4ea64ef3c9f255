// Sobel's edge filter on an 8-bit image, clamped, and fed back into the image.
#include <stdio.h>
#include <stdlib.h>

#ifndef N
#define N 1500
#endif
#ifndef PASSES
#define PASSES 60
#endif

unsigned char image[N][N], edges[N][N];

void sobel(int height, int width, unsigned char in[height][width], unsigned char out[height][width]) {
    for (int y = 1; y + 1 < height; y++)
        for (int x = 1; x + 1 < width; x++) {
            int across = in[y - 1][x + 1] + 2 * in[y][x + 1] + in[y + 1][x + 1]
                       - in[y - 1][x - 1] - 2 * in[y][x - 1] - in[y + 1][x - 1];
            int down = in[y + 1][x - 1] + 2 * in[y + 1][x] + in[y + 1][x + 1]
                     - in[y - 1][x - 1] - 2 * in[y - 1][x] - in[y - 1][x + 1];
            int strength = (abs(across) + abs(down)) / 4;
            out[y][x] = strength > 255 ? 255 : strength;
        }
}

int main(void) {
    for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++)
            image[y][x] = x * y / 7 + (x ^ y);
    for (int pass = 0; pass < PASSES; pass += 2) {
        sobel(N, N, image, edges);
        sobel(N, N, edges, image);
    }
    unsigned long total = 0;
    for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++)
            total += image[y][x] * (x + y);
    printf("%lu\n", total);
    return 0;
}
