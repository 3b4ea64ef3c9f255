// An assumption makes a division one shift, and is then dropped. Saves operations.
//   loupec emit ir --unchecked --disable inline,specialize examples/trust.c
#include <stdio.h>

int quarter(int x) {
    [[assume(x >= 0)]];
    return x / 4;
}

int main(void) {
    printf("%d\n", quarter(19));
    return 0;
}
