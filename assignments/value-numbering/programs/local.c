// Repeats within a block. The second sum is one only once its product has been replaced.
#include <stdio.h>

int twice(int a, int b, int c) { return (a * b + c) * 3 - (a * b + c); }

int main(void) {
    int sum = 0;
    for (int i = 0; i < 100; i++)
        sum += twice(i, 7, sum & 15);
    printf("%d\n", sum);
    return 0;
}
