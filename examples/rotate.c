// A loop tests once on the way in, and then at its bottom. Saves jumps.
//   loupec explain --only rotate examples/rotate.c
#include <stdio.h>

int bits(unsigned x) {
    int count = 0;
    while (x != 0) {
        x &= x - 1;
        count++;
    }
    return count;
}

int main(void) {
    printf("%d %d\n", bits(0), bits(255));
    return 0;
}
