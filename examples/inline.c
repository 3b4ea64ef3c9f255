// Once a small function is inlined, its out-parameters live in registers. Saves loads.
//   loupec explain --only inline examples/inline.c
#include <stdio.h>

void order(int *low, int *high) {
    if (*low > *high) {
        int saved = *low;
        *low = *high;
        *high = saved;
    }
}

int gap(int x, int y) {
    order(&x, &y);
    return y - x;
}

int main(void) {
    printf("%d\n", gap(9, 4));
    return 0;
}
