// Variables become values, with a merge where two assignments meet. Saves loads.
//   loupec explain --passes ssa examples/ssa.c
#include <stdio.h>

int sum_of_odd(int n) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        if (i % 2)
            sum += i;
    return sum;
}

int main(void) {
    printf("%d\n", sum_of_odd(10));
    return 0;
}
