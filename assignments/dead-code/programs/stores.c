// A store has no result, and is needed all the same. So is the clearing of an array.
#include <stdio.h>

int last;

int main(void) {
    for (int i = 0; i < 3; i++) {
        int seen[3] = {0};
        seen[i] = i + 1;
        last = i;
        printf("%d %d %d\n", seen[0], seen[1], seen[2]);
    }
    printf("%d\n", last);
    return 0;
}
