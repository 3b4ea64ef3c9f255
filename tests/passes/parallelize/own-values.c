// A store of a cell's own value is a read and a write, which could undo another thread's update.
#include <stdio.h>

#define SIDE 700
int a[SIDE][SIDE];

void same_row(void) {
    for (int i = 0; i < SIDE; i++) // applied parallelize: `i` carries no dependence
        for (int j = 0; j < SIDE; j++) {
            a[i][j] += i * j;
            a[i][SIDE - 1 - j] *= 1;
        }
}

void other_row(void) {
    for (int i = 0; i < SIDE; i++) // applied parallelize: `j` carries no dependence
        for (int j = 0; j < SIDE; j++) {
            a[i][j] += i * j;
            a[SIDE - 1 - i][j] *= 1;
        }
}

int main(void) {
    same_row();
    other_row();
    long sum = 0;
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++) sum += a[i][j];
    printf("%ld\n", sum);
    return 0;
}
