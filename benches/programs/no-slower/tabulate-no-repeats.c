// Only one of the two calls of `merge` is ever made, so it never meets the same arguments twice and
// a table of its results only costs time.
#include <stdio.h>
#ifndef N
#define N 10000
#endif
int left[N], right[N];
long merge(int i, int j) {
    if (i == N || j == N) return 0;
    long weight = 0;
    if (left[i] <= right[j]) weight += left[i] + merge(i + 1, j);
    if (left[i] > right[j]) weight += right[j] + merge(i, j + 1);
    return weight;
}
int main(void) {
    for (int i = 0; i < N; i++) {
        left[i] = 2 * i;
        right[i] = 2 * i + 1;
    }
    long sum = 0;
    for (int start = 0; start < N / 5; start++) sum += merge(start, start);
    printf("%ld\n", sum);
    return 0;
}
