// A step that is known only at run time gets a version for 1, which runs in lanes. Saves cycles.
//   loupec explain --only unit-stride,vectorize examples/unit-stride.c
#include <stdio.h>

int total[1000], steps[4] = {1, 1, 3, 1};

int main(void) {
    for (int round = 0; round < 4; round++) {
        int step = steps[round];
        for (int i = 0; i < 1000; i += step)
            total[i] += i;
    }
    printf("%d %d\n", total[998], total[999]);
    return 0;
}
