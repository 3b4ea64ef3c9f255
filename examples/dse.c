// A store is dead if every path overwrites it before reading it. Saves stores.
//   loupec explain --only dse examples/dse.c
#include <stdio.h>

int status;

void classify(int x) {
    status = 0;
    if (x < 0)
        status = -1;
    else
        status = 1;
}

int main(void) {
    classify(-4);
    printf("%d\n", status);
    return 0;
}
