// options: --vector-bits 128
#include <stdio.h>

int a[203];

// ir has: i32x // ir lacks: kernel
void prints(int n) {
    for (int i = 0; i < n; i++) a[i] = i * 3; // no outline
    printf("%d\n", a[n - 1]);
}
