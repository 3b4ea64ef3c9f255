// Sums one element more than the heap block holds.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    int n = 10, sum = 0;
    int *a = malloc(n * sizeof(int));
    for (int i = 0; i < n; i++) a[i] = i;
    printf("bef%s\n", "ore");
    for (int i = 0; i <= n; i++) sum += a[i]; // error: element 10
    printf("%d\n", sum);
    free(a);
    return 0;
}
