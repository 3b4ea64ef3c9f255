#include <stdio.h>

#define N 203

int kind[N], count[50];
unsigned char code[N];
float rate[50], cost[N], grid[50][256];

// ir has: gather
void price(int n) {
    for (int i = 0; i < n; i++) cost[i] = cost[i] * 0.5f + rate[kind[i] + 1]; // applied vectorize: a gather
}

// Lanes check every subscript, even those that the source skips, so some strips go to scalar code.
void price_some(int n, float table[]) {
    for (int i = 0; i < n; i++) // applied vectorize: if a lane would fail a check
        if (kind[i] >= 0) cost[i] = cost[i] * 0.5f + table[kind[i]] * 3;
}

void in_two_dimensions(int n) {
    for (int i = 0; i < n; i++) cost[i] = cost[i] * 0.5f + grid[kind[i] + 1][code[i]] * cost[i] - 1; // applied vectorize: a gather
}

// Two lanes might count in one cell.
void tally(int n) {
    for (int i = 0; i < n; i++) count[kind[i] + 1]++; // no vectorize
}

// A lane might read what the one before it writes.
void in_place(int n) {
    for (int i = 0; i < n; i++) cost[i] = cost[kind[i] + 1] + 1; // missed vectorize: flow dependence
}

int main(void) {
    unsigned hash = 0;
    for (int i = 0; i < N; i++) kind[i] = i * i % 47 - (i % 94 == 0), code[i] = i * 5, rate[i % 50] = i % 9;
    for (int i = 0; i < 50 * 256; i++) grid[i / 256][i % 256] = i % 5 * 0.125f;
    for (int n = N; n > 0; n -= 29) {
        price(n), price_some(n, rate), in_two_dimensions(n), tally(n), in_place(n / 2);
        for (int i = 0; i < N; i++) hash = hash * 31 + (int)(cost[i] * 16) + count[i % 50];
    }
    printf("%u\n", hash);
}
