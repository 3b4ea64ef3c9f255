// Reads through the NULL that a failed search returns.
#include <stdio.h>

int *find(int *a, int n, int key) {
    for (int i = 0; i < n; i++)
        if (a[i] == key) return &a[i];
    return NULL;
}

int main(void) {
    int a[] = {3, 1, 4, 1, 5};
    printf("%d\n", *find(a, 5, 4));
    printf("bef%s\n", "ore");
    printf("%d\n", *find(a, 5, 9)); // error: is NULL
    return 0;
}
