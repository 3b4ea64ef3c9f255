// options: --passes ssa,vectorize
// The lanes of `j` would take turns by `k`, so solving for `k` must not run them all at once.
#include <stdio.h>

int n = 10;
double count = 1;

int main(void) {
    for (int j = 0; j < n; j++) // no vectorize
        for (int k = 0; k < n; k++)
            if (j == k) count += 1;
    printf("%g\n", count);
    return 0;
}
