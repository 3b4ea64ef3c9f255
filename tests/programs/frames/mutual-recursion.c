// Only `refill` has a large array, and only one call of it is ever under way, so the deep recursion
// of `descend` needs as little memory once optimized as it does at -O0.
#include <stdio.h>
int refill(int n, int seed);
int descend(int n, int seed) {
    if (n == 0) return seed;
    if (n == 5) return refill(n - 1, seed);
    return descend(n - 1, seed + 1) % 1009 * 3;
}
int refill(int n, int seed) {
    int buffer[100000];
    for (int i = 0; i < 100000; i++) buffer[i] = i ^ seed;
    return descend(n, buffer[seed % 100000 / 2]);
}
int main(void) {
    printf("%d\n", descend(20000, 1));
    return 0;
}
