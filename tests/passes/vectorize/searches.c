#include <stdio.h>

#define N 203

int a[N], b[N];
char text[N], copy[N];

// ir has: any
int find(int n, int key) {
    for (int i = 0; i < n; i++) // applied vectorize: lanes skip ahead until one would leave
        if (a[i] == key) return i;
    return -1;
}

int find_backward(int key) {
    int i = N - 1;
    while (i >= 0 && a[i] != key) i--; // applied vectorize: lanes skip ahead
    return i;
}

// Only the array's end bounds the lanes. The interpreter would stop a load beyond it.
int length(char string[]) {
    int n = 0;
    while (string[n]) n++; // applied vectorize: 32 lanes
    return n;
}

int sum_until(int n, int key) {
    int sum = 0, i;
    for (i = 0; i < n; i++) { // applied vectorize: with a partial result of `sum`
        sum += a[i];
        b[i] = a[i] + n;
        if (a[i] == key) break;
    }
    return sum + 1000 * i;
}

void copy_text(void) {
    for (int i = 0; text[i] != 0; i++) copy[i] = text[i] + 1; // applied vectorize: lanes skip ahead
}

// The test needs the sum so far.
int enough(int n, int limit) {
    int sum = 0;
    for (int i = 0; i < n; i++) // missed vectorize: flow dependence
        if ((sum += a[i]) > limit) return i;
    return -1;
}

// Lanes that leave would have stored already.
int store_first(int n, int key) {
    for (int i = 1; i < n; i++) { // missed vectorize: it stores ahead of a test
        b[i - 1] = a[i];
        if (b[i] == key) return i;
    }
    return -1;
}

int blanks[100];

// Each search starts where the last has stopped, so most are short.
int words(void) {
    int count = 0;
    for (int at = 0; at < 90; at++, count++)
        while (at < 90 && blanks[at] != 0) at++; // no vectorize
    return count;
}

int main(void) {
    unsigned hash = 0;
    for (int i = 0; i < N; i++) a[i] = i, text[i] = 'a' + i % 26;
    for (int key = N; key >= 0; key--) {
        if (key < N) text[key] = 0;
        // A bound beyond the array does no harm to a search that succeeds.
        hash = hash * 31 + find(key < N ? 5000 : N, key) + 3 * find_backward(key) + 5 * enough(N, key * 50);
        hash = hash * 31 + sum_until(N, key);
        hash = hash * 31 + store_first(N, N + key + 1) + b[key % N] + b[(key + 1) % N];
        if (key == N) continue;
        copy_text();
        hash = hash * 31 + length(text) + length(&text[key / 2]) + copy[key] + copy[key / 2];
        copy[key] = 1;
    }
    printf("%u\n", hash);
}
