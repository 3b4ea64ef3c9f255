// Looks up pseudo-random keys in a sorted table.
#include <stdio.h>

#ifndef N
#define N 50000
#endif

int table[N];

int lower_bound(const int sorted[], int count, int key) {
    int low = 0, high = count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int main(void) {
    for (int i = 0; i < N; i++)
        table[i] = 5 * i + i % 4;
    unsigned seed = 6;
    long total = 0;
    for (int query = 0; query < 60 * N; query++) {
        seed = seed * 1664525u + 1013904223u;
        total += lower_bound(table, N, (seed >> 8) % (5 * N));
    }
    printf("%ld\n", total);
    return 0;
}
