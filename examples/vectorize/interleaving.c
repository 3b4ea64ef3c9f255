// Whole vectors of pixels are loaded, and shuffles sort out the colours.
//   loupec explain --only vectorize examples/vectorize/interleaving.c
#include <stdio.h>

#define N 4000

float rgb[N][3] = {{3, 6, 9}}, grey[N];

int main(void) {
    for (int i = 0; i < N; i++)
        grey[i] = 0.25f * rgb[i][0] + 0.5f * rgb[i][1] + 0.25f * rgb[i][2];
    printf("%g %g\n", grey[0], grey[N - 1]);
    return 0;
}
