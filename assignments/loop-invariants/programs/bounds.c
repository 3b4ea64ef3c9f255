// `table[k]` is invariant, but is out of bounds when the loop does not run.
#include <stdio.h>

int table[4] = {3, 1, 4, 1};

int repeated(int n, int k) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += table[k];
    return sum;
}

int main(void) {
    printf("%d\n", repeated(3, 2));
    printf("%d\n", repeated(0, 99));
    return 0;
}
