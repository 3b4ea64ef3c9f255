// options: --disable inline
#include <stdio.h>

#define SIZE 203
int a[SIZE], rows[4][SIZE];
double x[SIZE];

// ir has: call @prints.kernel1
void prints(int n) {
    for (int i = 0; i < n; i++) a[i] = i * 3; // applied outline: becomes a kernel
    printf("%d\n", a[n - 1]);
}

// ir lacks: kernel
void calls_nothing(int n) {
    for (int i = 0; i < n; i++) x[i] = a[i] * 0.5; // no outline
}

void has_no_lanes(int n) {
    for (int i = 1; i < n; i++) a[i] = a[i - 1] * 3 + i; // no outline
    printf("%d\n", a[n - 1]);
}

// ir has: .passed
void leaves_a_sum(int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += a[i] >> 3; // applied outline: becomes a kernel
    printf("%d\n", sum);
}

void prints_each_row(int n, int count) {
    for (int row = 0; row < count; row++) { // no outline
        for (int i = 0; i < n; i++) rows[row][i] = a[i] + row; // applied outline: becomes a kernel
        printf("%d\n", rows[row][n / 2]);
    }
}

int main(void) {
    prints(SIZE);
    calls_nothing(SIZE);
    has_no_lanes(SIZE);
    leaves_a_sum(SIZE);
    prints_each_row(SIZE, 4);
    printf("%.1f\n", x[SIZE - 1]);
    return 0;
}
