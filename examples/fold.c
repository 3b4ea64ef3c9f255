// A constant survives a loop, because the branch that would change it is never taken. Saves operations.
//   loupec explain --passes ssa,fold examples/fold.c
#include <stdio.h>

int always_six(int n) {
    int x = 1;
    while (n-- > 0)
        if (x != 1)
            x = 2;
    return x * 6;
}

int main(void) {
    printf("%d\n", always_six(5));
    return 0;
}
