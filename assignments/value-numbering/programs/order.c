// `b * a` repeats `a * b`, but `b - a` does not repeat `a - b`, nor `b < a` `a < b`.
#include <stdio.h>

int mixed(int a, int b) {
    int same = (a * b) * (b * a) + (a + b) * (b + a);
    int different = (a - b) * 5 + (b - a) + (a < b) * 2 + (b < a);
    return same + different;
}

int main(void) {
    int sum = 0;
    for (int i = 0; i < 100; i++)
        sum += mixed(i, 40);
    printf("%d\n", sum);
    return 0;
}
