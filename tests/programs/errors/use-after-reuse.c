// Writes through a freed pointer after many blocks of the same size have been given out.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    int *stale = malloc(8 * sizeof(int));
    stale[0] = 1;
    free(stale);
    int total = 0;
    for (int i = 0; i < 70000; i++) {
        int *brief = calloc(8, sizeof(int));
        brief[i % 8] = 1;
        total += brief[0];
        free(brief);
    }
    int *fresh = malloc(8 * sizeof(int));
    fresh[0] = total;
    printf("bef%s\n", "ore");
    stale[0] = 3; // error: is dangling
    printf("%d\n", fresh[0]);
    free(fresh);
    return 0;
}
