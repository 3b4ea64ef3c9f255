// An invariant product, load and bounds check leave their loop. Saves loads.
//   loupec explain --only licm --disable inline,specialize examples/licm.c
#include <stdio.h>

int weights[4] = {1, 2, 3, 4};

void show(int n, int k, int scale) {
    for (int i = 0; i < n; i++)
        printf("%d\n", weights[k] * scale + i);
}

int main(void) {
    show(3, 2, 10);
    show(0, 99, 10);
    return 0;
}
