// Each dead value is used by another, some of them in a later block.
#include <stdio.h>

int main(void) {
    int odd = 0;
    for (int i = 0; i < 100; i++) {
        int square = i * i;
        int cube = square * i;
        if (i & 1) {
            int sum = cube + square;
            odd++;
        }
    }
    printf("%d\n", odd);
    return 0;
}
