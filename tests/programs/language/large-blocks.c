// Blocks on each side of the sizes at which the heap takes huge pages. Each is zeroed, and whole.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    for (long half = 3; half <= 8; half++) {
        for (long bytes = (half << 19) - 4096; bytes <= (half << 19) + 4096; bytes += 2048) {
            char *first = calloc(bytes, 1), *second = calloc(bytes, 1);
            int before = first[0] + first[bytes - 1] + second[0] + second[bytes - 1];
            first[0] = first[bytes - 1] = 1;
            second[0] = second[bytes - 1] = 2;
            printf("%d%d%d%d%d ", before, first[0], first[bytes - 1], second[0], second[bytes - 1]);
            free(first);
            free(second);
        }
        printf("\n");
    }
    return 0;
}
