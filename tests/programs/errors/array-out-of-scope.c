// Reads a block's array through a pointer after the block is left.
#include <stdio.h>

int main(void) {
    int defaults[3] = {1, 2, 3};
    int *weights = defaults;
    if (defaults[0] > 0) {
        int doubled[3];
        for (int i = 0; i < 3; i++) doubled[i] = 2 * defaults[i];
        weights = doubled;
    }
    printf("bef%s\n", "ore");
    printf("%d\n", weights[1]); // error: is dangling
    return 0;
}
