// The edit distance of short words must not pay for a wavefront at each call.
#include <stdio.h>
#ifndef N
#define N 100
#endif
#define MIN(a, b) ((a) < (b) ? (a) : (b))
int d[64][64];
char words[256][16];
int distance(int n, char s[], int m, char t[]) {
    for (int i = 0; i <= n; i++) d[i][0] = i;
    for (int j = 0; j <= m; j++) d[0][j] = j;
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= m; j++) {
            int change = d[i - 1][j - 1] + (s[i - 1] != t[j - 1]);
            int gap = MIN(d[i - 1][j], d[i][j - 1]) + 1;
            d[i][j] = MIN(change, gap);
        }
    return d[n][m];
}
int main(void) {
    unsigned seed = 1;
    for (int w = 0; w < 256; w++)
        for (int i = 0; i < 16; i++) {
            seed = seed * 1103515245u + 12345u;
            words[w][i] = 'a' + (seed >> 16) % 4;
        }
    long total = 0;
    for (int round = 0; round < N; round++)
        for (int v = 0; v < 256; v++)
            for (int w = 0; w < 256; w++) total += distance(2 + v % 2, words[v], 2 + round % 2, words[w]);
    printf("%ld\n", total);
    return 0;
}
