// A loop of three iterations is written out. Saves cycles.
//   loupec explain --only unroll examples/unroll.c
#include <stdio.h>

int digits(int x) {
    int sum = 0;
    for (int i = 0; i < 3; i++, x /= 10)
        sum += x % 10;
    return sum;
}

int main(void) {
    printf("%d\n", digits(789));
    return 0;
}
