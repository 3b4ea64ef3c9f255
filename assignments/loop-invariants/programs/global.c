// The loop writes no memory, so the loads of `rate` and `fee` are invariant.
#include <stdio.h>

int rate = 3, fee = 2;

int cost(int n) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += i * rate + fee;
    return sum;
}

int main(void) {
    printf("%d\n", cost(100));
    return 0;
}
