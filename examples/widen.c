// An int counter that cannot wrap counts in 64 bits, like the subscripts it makes. Saves extensions.
//   loupec explain --only widen --disable inline,specialize examples/widen.c
#include <stdio.h>

void show(int n, int a[]) {
    for (int i = 1; i < n; i++)
        printf("%d\n", a[i] - a[i - 1]);
}

int main(void) {
    int squares[] = {0, 1, 4, 9};
    show(4, squares);
    return 0;
}
