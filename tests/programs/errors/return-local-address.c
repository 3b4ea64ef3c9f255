// Returns the address of a local array and reads it in the caller.
#include <stdio.h>

int *squares(int n) {
    int table[8];
    int *result = table;
    for (int i = 0; i < n; i++) result[i] = i * i;
    return result;
}

int main(void) {
    int *p = squares(8);
    printf("bef%s\n", "ore");
    printf("%d\n", p[3]); // error: is dangling
    return 0;
}
