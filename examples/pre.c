// A product is redundant on one path only, so the other path computes it early. Saves multiplications.
//   loupec explain --only pre --disable inline,specialize examples/pre.c
#include <stdio.h>

int total(int price, int count, int is_taxed) {
    int tax = 0;
    if (is_taxed)
        tax = price * count / 5;
    return price * count + tax;
}

int main(void) {
    printf("%d %d\n", total(10, 3, 0), total(10, 3, 1));
    return 0;
}
