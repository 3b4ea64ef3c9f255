// `a * b` dominates its repeats. `a * a` is in both arms, and neither dominates the other.
#include <stdio.h>

int choose(int a, int b) {
    int result = a * b;
    if (a & 1)
        result += a * b + a * a;
    else
        result -= a * b - a * a;
    return result + a * b + a * a;
}

int main(void) {
    int sum = 0;
    for (int i = 0; i < 100; i++)
        sum += choose(i, 3);
    printf("%d\n", sum);
    return 0;
}
