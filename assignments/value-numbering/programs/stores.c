// Between two loads stands a store: by the same name, by another, or in another block.
#include <stdio.h>

int total = 1, cells[2] = {1, 2};

int by_another_name(int a[], int b[]) {
    int before = a[0];
    b[0] = before + 10;
    return a[0] - before;
}

int in_another_block(int n) {
    int before = total;
    if (n > 0)
        total = n;
    return total - before;
}

int main(void) {
    int before = total;
    total = 5;
    int after = total;
    printf("%d %d\n", before, after);
    printf("%d\n", by_another_name(cells, cells));
    printf("%d\n", in_another_block(9));
    return 0;
}
