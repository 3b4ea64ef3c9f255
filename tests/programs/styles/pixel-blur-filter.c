// Blurs and mirrors an image of RGB structs, and prints a histogram.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef uint8_t BYTE;
typedef struct
{
    BYTE blue, green, red;
} Pixel;

void blur(int height, int width, Pixel image[height][width])
{
    Pixel copy[height][width];
    memcpy(copy, image, sizeof(copy));
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
        {
            struct { float r, g, b; int n; } sum = {0};
            for (int v = y - 1; v <= y + 1; v++)
                for (int u = x - 1; u <= x + 1; u++)
                {
                    if (v < 0 || u < 0 || v >= height || u >= width) continue;
                    const Pixel *p = &copy[v][u];
                    sum.r += p->red, sum.g += p->green, sum.b += p->blue, sum.n++;
                }
            image[y][x] = (Pixel){.red = roundf(sum.r / sum.n), .green = roundf(sum.g / sum.n), .blue = roundf(sum.b / sum.n)};
        }
}

int main(void)
{
    int height = 18, width = 24, histogram[8] = {0};
    Pixel(*image)[width] = calloc(height, width * sizeof(Pixel));
    if (image == NULL) return 1;
    srand(7);
    for (int y = 0; y < height; y++)
        for (Pixel *p = image[y]; p != image[y] + width; p++)
        {
            p->red = rand() % 256; p->green = y * 14; p->blue = rand() & 255;
        }
    blur(height, width, image);
    for (int y = 0; y < height; y++)
        for (Pixel *l = image[y], *r = l + width - 1; l < r; l++, r--)
        {
            Pixel t = *l; *l = *r; *r = t;
            histogram[(l->red + r->green + t.blue) / 96]++;
        }
    for (int i = 0; i < 8; i++) printf("%d %d\n", i, histogram[i]);
    free(image);
}
