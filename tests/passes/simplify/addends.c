#include <stdio.h>

#define SIZE 203
int a[SIZE];
long wide[SIZE];

// ir has: select i32x // ir lacks: select i64x
long narrow_addend(void) {
    long total = 0;
    for (int i = 0; i < SIZE; i++)
        if (a[i] & 1) total += a[i];
    return total;
}

// ir has: select i64x
void another_total(void) {
    for (int i = 0; i < SIZE; i++) wide[i] = a[i] % 2 ? wide[i] + a[i] : -wide[i];
}

int main(void) {
    for (int i = 0; i < SIZE; i++) wide[i] = a[i] = (i - 100) * 20000003;
    another_total();
    printf("%ld %ld %ld\n", narrow_addend(), wide[1], wide[2]);
    return 0;
}
