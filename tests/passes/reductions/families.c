// Every family, through lanes and threads, against the same loops in order.
#include <stdio.h>

#define SIZE 300007
int a[SIZE];
signed char bytes[SIZE];
double x[SIZE];

void integers(int n) {
    long sum = 5;
    unsigned product = 3, bits = -1, parity = 0;
    int least = 1000, greatest = -1000;
    for (int i = 0; i < n; i++) { // applied reductions: `sum` is a `+` // applied vectorize: partial result // applied parallelize: `least` and `greatest`
        sum += a[i];
        if (a[i] & 1) sum -= 7;
        product *= a[i] | 1;
        bits &= a[i] | 0xF0;
        parity ^= a[i];
        if (a[i] < least) least = a[i];
        greatest = a[i] > greatest ? a[i] : greatest;
    }
    printf("%ld %u %u %u %d %d\n", sum, product, bits, parity, least, greatest);
}

void logical(int n, int all, int any) {
    for (int i = 0; i < n; i++) { // applied reductions: `all` is a `&&` // applied reductions: `any` is a `||`
        all = all && a[i] < 990;
        any = any || a[i] == 77;
    }
    printf("%d %d\n", all, any);
}

void shifts(int n) {
    unsigned long left = 5, right = -1;
    long negative = -1234567890123;
    for (int i = 0; i < n; i++) { // applied reductions: `left` is a `<<` // applied reductions: `negative` is a `>>`
        left <<= i % 9001 == 0;
        right >>= i % 4001 == 0;
        negative >>= i % 20011 == 0;
    }
    printf("%lu %lu %ld\n", left, right, negative);
}

void narrow(int n) {
    signed char sum = 0;
    for (int i = 0; i < n; i++) sum += bytes[i]; // applied reductions: `+`
    printf("%d\n", sum);
}

void look_alikes(int n) {
    double total = 0;
    for (int i = 0; i < n; i++) total += x[i]; // missed reductions: --fp reassociate // no vectorize
    int running = 0;
    for (int i = 0; i < n; i++) a[i] = running += a[i] & 3; // missed reductions: running value // no parallelize
    int quotient = 2000000000;
    for (int i = 0; i < n; i++) quotient /= 1 + (i % 50000 == 0); // no reductions
    printf("%a %d %d\n", total, a[n / 2], quotient);
}

void reassociated(int n) {
#pragma loupec fp(reassociate)
    double total = 0;
    for (int i = 0; i < n; i++) total += a[i] & 255; // applied reductions: any order // applied parallelize: partial result
    printf("%a\n", total);
}

int main(void) {
    for (int i = 0; i < SIZE; i++) {
        bytes[i] = a[i] = i * 37 % 1999 - 999;
        x[i] = 1.0 / (i + 1);
    }
    int sizes[] = {0, 1, 37, SIZE};
    for (int k = 0; k < 4; k++) {
        integers(sizes[k]);
        logical(sizes[k], 5, 0);
        shifts(sizes[k]);
        narrow(sizes[k]);
        reassociated(sizes[k]);
    }
    look_alikes(SIZE);
}
