// `a * b` is invariant, and once it has left the loop, so is the rest of the bracket.
#include <stdio.h>

int series(int n, int a, int b) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += (a * b + a) * b + i;
    return sum;
}

int main(void) {
    printf("%d\n", series(100, 3, 4));
    return 0;
}
