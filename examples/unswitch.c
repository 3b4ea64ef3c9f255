// A test that never changes is made once, ahead of two copies of its loop. Saves branches.
//   loupec explain --only unswitch --disable inline,specialize examples/unswitch.c
#include <stdio.h>

void list(int n, int in_hex) {
    for (int i = 9; i < n; i++)
        if (in_hex)
            printf("%x\n", i);
        else
            printf("%d\n", i);
}

int main(void) {
    list(12, 0);
    list(12, 1);
    return 0;
}
