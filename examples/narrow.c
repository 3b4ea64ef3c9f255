// An average of three bytes needs only 16 bits, so twice as many lanes fit a register. Saves cycles.
//   loupec explain --only vectorize,narrow examples/narrow.c
#include <stdio.h>

unsigned char row[1000], blurred[1000];

int main(void) {
    for (int x = 0; x < 1000; x++)
        row[x] = x * x;
    for (int x = 1; x < 999; x++)
        blurred[x] = (row[x - 1] + 2 * row[x] + row[x + 1]) / 4;
    printf("%d %d\n", blurred[16], blurred[998]);
    return 0;
}
