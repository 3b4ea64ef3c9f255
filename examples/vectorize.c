// A loop with an `if` runs in lanes. One that needs its last result does not. Saves cycles.
//   loupec explain --only vectorize examples/vectorize.c
#include <stdio.h>

unsigned char pixel[1000];

int main(void) {
    for (int i = 1; i < 1000; i++)
        pixel[i] = pixel[i - 1] * 5 + 1;
    for (int i = 0; i < 1000; i++)
        if (pixel[i] < 200)
            pixel[i] += 40;
    printf("%d %d\n", pixel[3], pixel[999]);
    return 0;
}
