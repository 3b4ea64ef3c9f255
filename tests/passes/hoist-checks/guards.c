// options: --passes ssa,fold,simplify,simplify-cfg,hoist-checks,dce
#include <stdio.h>

int a[100], histogram[10];

// ir lacks: check.
void known(void) {
    for (int i = 0; i < 100; i++) a[i] = i * 7 % 10; // applied hoist-checks: proved to pass
}

// ir has: %guard
void copy(int n, int to[], int from[]) {
    for (int i = 0; i < n; i++) to[i] = from[i]; // applied hoist-checks: apart(from, to)
}

void count(void) {
    for (int i = 0; i < 100; i++) histogram[a[i]]++; // applied hoist-checks: left in the nest
}

void divide(int n, int d) {
    for (int i = 0; i < n; i++) a[i] /= d; // applied hoist-checks: d != 0
}

int search(int n) {
    for (int i = 0; i < n; i++) // missed hoist-checks: a second way out
        if (a[i] == 3) return i;
    return -1;
}

int wraps(void) {
    int sum = 0;
    for (unsigned char i = 250; i != 4; i++) sum += a[i % 101]; // no hoist-checks
    return sum;
}

int main(void) {
    known();
    count();
    copy(50, &a[50], a);
    copy(50, &a[1], a); // They overlap, so the guard fails.
    divide(0, 0);
    divide(90, 2);
    printf("%d %d %d %d\n", histogram[3], a[49], search(100), wraps());
}
