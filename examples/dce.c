// Code that nothing needs goes, even if it feeds itself round a loop. Saves operations.
//   loupec explain --passes ssa,dce examples/dce.c
#include <stdio.h>

static int never_called(void) { return 1; }

int count(int n) {
    int steps = 0, unused = 1;
    for (; n > 0; n /= 2, steps++)
        unused *= 3;
    return steps;
}

int main(void) {
    printf("%d\n", count(1000));
    return 0;
}
