// Results that nothing uses, a load among them.
#include <stdio.h>

int scale = 3;

int main(void) {
    int sum = 0;
    for (int i = 0; i < 100; i++) {
        int square = i * i;
        int copy = scale;
        sum += i;
    }
    printf("%d\n", sum);
    return 0;
}
