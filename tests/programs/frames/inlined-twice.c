// An array of the machine's frame, which would reach the recursion by way of a second function.
#include <stdio.h>
static int digest(int n) {
    int counts[250] = {0};
    counts[n % 250] = n;
    return counts[n * 3 % 250];
}
static int wrapper(int n) { return digest(n) + 1; }
int depth(int n) {
    if (n == 0) return 0;
    int own = wrapper(n);
    return (depth(n - 1) + own) % 10007;
}
int main(void) {
    printf("%d\n", depth(100000));
    return 0;
}
