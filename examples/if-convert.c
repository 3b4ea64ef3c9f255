// A short branch becomes a conditional move, unless an arm could fault. Saves branches.
//   loupec explain --only if-convert --disable inline,specialize examples/if-convert.c
#include <stdio.h>

int next(int x) { return x == 9 ? 0 : x + 1; }

int share(int x, int parts) { return parts > 0 ? x / parts : 0; }

int main(void) {
    printf("%d %d %d\n", next(3), next(9), share(7, 0));
    return 0;
}
