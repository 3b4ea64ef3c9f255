// The four like statements of `blend` become one on a vector. Saves stores.
//   loupec explain --only slp --disable inline examples/slp.c
#include <stdio.h>

float colour[4], paint[4] = {1, 0.5f, 0.25f, 1};

void blend(float share) {
    colour[0] = colour[0] * share + paint[0];
    colour[1] = colour[1] * share + paint[1];
    colour[2] = colour[2] * share + paint[2];
    colour[3] = colour[3] * share + paint[3];
}

int main(void) {
    for (int coat = 1; coat <= 100; coat++)
        blend(1.0f / coat);
    printf("%.3f %.3f\n", colour[0], colour[2]);
    return 0;
}
