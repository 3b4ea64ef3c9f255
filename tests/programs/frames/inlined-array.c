// The array of `digest` is gone before `depth` calls itself, so inlining must not make each of the
// 100,000 levels carry a copy of it.
#include <stdio.h>
static int digest(int n) {
    int counts[1000] = {0};
    counts[n % 1000] = n;
    return counts[n * 3 % 1000];
}
int depth(int n) {
    if (n == 0) return 0;
    int own = digest(n);
    return (depth(n - 1) + own) % 10007;
}
int main(void) {
    printf("%d\n", depth(100000));
    return 0;
}
