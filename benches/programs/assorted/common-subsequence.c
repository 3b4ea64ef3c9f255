// The length of the longest common subsequence of two texts.
#include <stdio.h>

#ifndef N
#define N 3000
#endif
#ifndef ROUNDS
#define ROUNDS 12
#endif

char s[N], t[N];
short length[N + 1][N + 1];

int main(void) {
    unsigned seed = 8, total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < N; i++) {
            seed = seed * 1103515245u + 12345u;
            s[i] = 'a' + (seed >> 29);
            t[i] = 'a' + (seed >> 20 & 7);
        }
        for (int i = 1; i <= N; i++)
            for (int j = 1; j <= N; j++)
                if (s[i - 1] == t[j - 1])
                    length[i][j] = length[i - 1][j - 1] + 1;
                else if (length[i - 1][j] >= length[i][j - 1])
                    length[i][j] = length[i - 1][j];
                else
                    length[i][j] = length[i][j - 1];
        total = total * 31 + length[N][N];
    }
    printf("%u\n", total);
    return 0;
}
