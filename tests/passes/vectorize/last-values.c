// options: --cache 32K,1M
#include <stdio.h>
int a[1000], b[1000], spare;

void exchange(int n) {
    for (int i = 0; i < n; i++) { // applied vectorize: lanes
        spare = a[i];
        a[i] = b[i];
        b[i] = spare;
    }
}

void rotate(int n) {
    for (int i = 0; i < n; i++) { // no vectorize
        int old = spare;
        spare = a[i] + old / 2;
        a[i] = old;
    }
}

int main(void) {
    unsigned hash = 0;
    for (int n = 0; n < 40; n++) {
        for (int x = 0; x < 1000; x++) a[x] = x * n % 23, b[x] = x + n;
        exchange(n == 39 ? 1000 : n);
        hash = hash * 31 + spare;
        rotate(n);
        for (int x = 0; x < 1000; x++) hash = hash * 31 + a[x] - 2 * b[x];
    }
    printf("%d %u\n", spare, hash);
}
