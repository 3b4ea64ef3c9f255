// Both divisions are invariant, but the program never divides by zero.
#include <stdio.h>

int may_not_run(int n, int a, int b) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += a / b;
    return sum;
}

int guarded(int n, int a, int b) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        if (b != 0)
            sum += a % b;
    return sum;
}

int main(void) {
    printf("%d\n", may_not_run(3, 12, 4));
    printf("%d\n", may_not_run(0, 12, 0));
    printf("%d\n", guarded(3, 12, 5));
    printf("%d\n", guarded(3, 12, 0));
    return 0;
}
