// Interchange alone would reverse the dependence (1, -1). After a skew it is legal.
//   loupec deps --transform 'interchange(i,j)' examples/transform.c
#include <stdio.h>

int a[8][8] = {{1, 2, 3, 4, 5, 6, 7, 8}};

int main(void) {
    for (int i = 1; i < 8; i++)
        for (int j = 0; j < 7; j++)
            a[i][j] = 2 * a[i - 1][j + 1] + 1;
    printf("%d %d\n", a[7][0], a[4][2]);
    return 0;
}
