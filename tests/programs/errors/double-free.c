// Frees one block twice, because a swap lost the other.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    double *old = calloc(4, sizeof(double));
    double *new = calloc(4, sizeof(double));
    for (int step = 0; step < 3; step++) {
        for (int i = 0; i < 4; i++) new[i] = old[i] + i;
        old = new;
        new = old;
    }
    printf("%g\n", old[3]);
    free(old);
    printf("bef%s\n", "ore");
    free(new); // error: is dangling
    return 0;
}
