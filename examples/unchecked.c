// The checks on a subscript and a divisor go, and an assert stays. Saves bounds checks.
//   loupec emit ir --unchecked --disable inline,specialize examples/unchecked.c
#include <assert.h>
#include <stdio.h>

int share(int a[], int i, int parts) {
    assert(i != 1);
    return a[i] / parts;
}

int main(void) {
    int a[] = {10, 20, 30};
    printf("%d\n", share(a, 2, 4));
    return 0;
}
