// Blocks on each side of the sizes at which the heap takes huge pages. Each is zeroed, and whole.
#include <stdio.h>
#include <stdlib.h>

// All the blocks are alive before the first is freed.
void fill(long bytes, int count) {
    if (count == 0) return;
    char *block = calloc(bytes, 1);
    int before = block[0] + block[bytes - 1];
    block[0] = block[bytes - 1] = count;
    fill(bytes + (count % 3 == 1 ? (1 << 19) - 8192 : 4096), count - 1);
    printf("%d:%d:%d ", before, block[0], block[bytes - 1]);
    free(block);
}

int main(void) {
    for (int round = 0; round < 2; round++) {
        fill((2 << 20) - 6000, 12);
        printf("\n");
    }
    return 0;
}
