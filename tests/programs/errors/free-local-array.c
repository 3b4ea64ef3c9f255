// Frees a buffer that is on the stack when the size is small.
#include <stdio.h>
#include <stdlib.h>

int sum_of_squares(int n) {
    int small[16], sum = 0;
    int *buffer = n <= 16 ? small : malloc(n * sizeof(int));
    for (int i = 0; i < n; i++) buffer[i] = i * i;
    for (int i = 0; i < n; i++) sum += buffer[i];
    free(buffer); // error: not the start of a block
    return sum;
}

int main(void) {
    printf("%d\n", sum_of_squares(40));
    printf("bef%s\n", "ore");
    printf("%d\n", sum_of_squares(5));
    return 0;
}
