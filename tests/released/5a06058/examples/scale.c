// Arithmetic with powers of two, for trying a pass of your own.
#include <stdio.h>

int main(void) {
    unsigned checksum = 0;
    for (unsigned i = 0; i < 1000; i++)
        checksum += i * 8 + i / 4 + i % 16;
    printf("%u\n", checksum);
    for (int x = -7; x <= 7; x += 7)
        printf("%d / 4 = %d\n", x, x / 4);
}
