// Local value numbering sees a repeat within a block, but not across blocks. Saves multiplications.
//   loupec explain --passes ssa,lvn examples/lvn.c
#include <stdio.h>

int area(int w, int h) {
    int twice = w * h + h * w;
    if (twice > 100)
        return w * h;
    return twice;
}

int main(void) {
    printf("%d %d\n", area(2, 3), area(20, 30));
    return 0;
}
