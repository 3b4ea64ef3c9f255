// Subscripts become a pointer to the row, and an index with a constant offset. Saves cycles.
//   loupec explain --only lower examples/lower.c
#include <stdio.h>

int grid[3][20] = {{1, 2}, {3, 4}, {5, 6}};

void differences(int i) {
    for (int j = 0; j < 20; j++)
        if (grid[i][j])
            printf("%d\n", grid[i][j] - grid[i - 1][j]);
}

int main(void) {
    differences(2);
    return 0;
}
