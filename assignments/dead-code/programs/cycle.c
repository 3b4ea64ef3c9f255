// `hash` feeds only itself, round the loop. `sum` looks the same, but is printed.
#include <stdio.h>

int main(void) {
    int sum = 0, hash = 7;
    for (int i = 0; i < 100; i++) {
        hash = hash * 31 + i * i;
        sum = sum * 3 + i;
    }
    printf("%d\n", sum);
    return 0;
}
