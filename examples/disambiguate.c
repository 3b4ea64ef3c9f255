// The guard finds that two planes differ, so the loop over one of them runs in lanes. Saves cycles.
//   loupec explain --only disambiguate,vectorize examples/disambiguate.c
#include <stdio.h>

#define N 1000

int ways[2][N];

int main(void) {
    ways[0][1] = 1;
    for (int row = 0; row < 20; row++)
        for (int i = 1; i < N; i++)
            ways[(row + 1) % 2][i] = ways[row % 2][i - 1] + ways[row % 2][i];
    printf("%d\n", ways[0][11]);
    return 0;
}
