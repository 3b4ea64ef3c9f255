// The same operation on the same operand, but to another type.
#include <stdio.h>

void show(int n) {
    float narrow = n;
    double wide = n;
    printf("%.1f %.1f\n", narrow, wide);
}

int main(void) {
    show(16777217);
    return 0;
}
