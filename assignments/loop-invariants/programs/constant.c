// A division by a constant other than zero cannot fail, so it may move.
#include <stdio.h>

int tenths(int n, int whole) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += whole / 10 + i;
    return sum;
}

int main(void) {
    printf("%d\n", tenths(30, 1234));
    printf("%d\n", tenths(0, 1234));
    return 0;
}
