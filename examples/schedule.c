// The nest walks down columns, whose cells evict each other, so its loops change places. Saves L1 misses.
//   loupec explain --only schedule examples/schedule.c
#include <stdio.h>

#ifndef N
#define N 512
#endif

int table[N][N];

int main(void) {
    for (int j = 1; j < N; j++)
        for (int i = 0; i < N; i++)
            table[i][j] = table[i][j - 1] + i;
    printf("%d\n", table[N - 1][N - 1]);
    return 0;
}
