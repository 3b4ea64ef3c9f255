// The nest walks down columns, so its loops change places.
//   loupec explain --only schedule examples/schedule.c
#include <stdio.h>

#ifndef N
#define N 400
#endif

int table[N][N];

int main(void) {
    for (int j = 0; j < N; j++)
        for (int i = 1; i < N; i++)
            table[i][j] = table[i - 1][j] + j;
    printf("%d\n", table[N - 1][N - 1]);
    return 0;
}
