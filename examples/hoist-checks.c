// One guard ahead of the loop stands in for its checks. The second call fails the guard, since
// its arrays overlap, and runs the original loop. Saves bounds checks.
//   loupec explain --only hoist-checks --disable inline,specialize,vectorize examples/hoist-checks.c
#include <stdio.h>

int data[24] = {1, 2, 3, 4, 5, 6}, copy[24];

void twice(int n, int to[], int from[]) {
    for (int i = 0; i < n; i++)
        to[i] = 2 * from[i];
}

int main(void) {
    twice(12, copy, data);
    twice(12, &data[1], data);
    printf("%d %d\n", copy[5], data[6]);
    return 0;
}
