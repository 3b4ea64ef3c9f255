// A repeated load is reused, unless a store in between may have changed it. Saves loads.
//   loupec explain --passes ssa,cse examples/cse.c
#include <stdio.h>

int twice(int a[], int b[], int i) {
    int first = a[i];
    a[i + 1] = 0;
    int second = a[i];
    b[0] = 0;
    return first + second + a[i];
}

int main(void) {
    int a[] = {7, 8};
    printf("%d\n", twice(a, a, 0));
    return 0;
}
