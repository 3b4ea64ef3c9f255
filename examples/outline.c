// The loop leaves `main`, which prints, so that its vectors can have 256 bits.
//   loupec explain --only outline,backend --vector-bits 256 examples/outline.c
#include <stdio.h>

int squares[1000];

int main(void) {
    for (int i = 0; i < 1000; i++)
        squares[i] = i * i;
    printf("%d %d\n", squares[3], squares[999]);
    return 0;
}
