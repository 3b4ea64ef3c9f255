// The second loop reads what the first has just pushed out of the cache, so they become one. Saves L2 misses.
//   loupec explain --only adjoin,schedule --cache 4K,32K examples/adjoin.c
#include <stdio.h>

#define N 20000

int price[N], taxed[N];

int main(void) {
    for (int i = 0; i < N; i++)
        price[i] = i % 100;
    long total = 0;
    for (int i = 0; i < N; i++) {
        taxed[i] = price[i] + price[i] / 5;
        total += taxed[i];
    }
    printf("%d %ld\n", taxed[N - 1], total);
    return 0;
}
