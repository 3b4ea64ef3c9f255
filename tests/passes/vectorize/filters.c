#include <stdio.h>

#define N 203

int a[N], kept[N], few[40];
double x[N], low[N], high[N];

// ir has: store.compressed
int keep_above(int n, int limit) {
    int count = 0;
    for (int i = 0; i < n; i++) // applied vectorize: packed into `kept`, and `count` steps by their number
        if (a[i] > limit) kept[count++] = a[i];
    return count;
}

// The last strips have no room for all of their lanes.
int places(int n, int out[]) {
    int count = 0;
    for (int i = 0; i < n; i++) // applied vectorize: packed into `out`
        if (i % 4 == 3 && i < 160) out[count++] = i;
    return count;
}

int partition(int n, double pivot) {
    int lows = 0, highs = 0;
    for (int i = 0; i < n; i++) // applied vectorize: packed into `high`
        if (x[i] < pivot) low[lows++] = x[i];
        else high[highs++] = x[i];
    return lows;
}

// Each costs a permutation, not a store for each lane.
int with_places(int n) {
    int count = 0;
    for (int i = 0; i < n; i++) { // applied vectorize: packed into `low`
        if (x[i] == 0) continue;
        low[count] = x[i], kept[count] = i;
        count++;
    }
    return count;
}

// With a cursor that starts ahead, an iteration reads what an earlier one has stored.
int in_place(int n, int count) {
    for (int i = 0; i < n; i++) // applied vectorize: packed into `kept`
        if (kept[i] & 1) kept[count++] = kept[i] + 2;
    return count;
}

// The test reads the cursor.
int unique(int n) {
    int count = 1;
    for (int i = 1; i < n; i++) // no vectorize
        if (a[i] != kept[count - 1]) kept[count++] = a[i];
    return count;
}

// The cursor steps on without a store.
int with_gaps(int n) {
    int count = 0;
    for (int i = 0; i < n; i++) { // no vectorize
        if (a[i] > 30) kept[count] = a[i];
        if (a[i] > 20) count++;
    }
    return count;
}

unsigned hash;

void note(int count) {
    hash = hash * 31 + count;
    for (int i = 0; i < N; i++) hash = hash * 31 + kept[i] + few[i % 40] + (int)(low[i] + 2 * high[i]);
}

int main(void) {
    for (int i = 0; i < N; i++) x[i] = a[i] = i * i % 47;
    for (int n = N; n >= 0; n -= 29) {
        note(keep_above(n, n / 5));
        note(places(n, few));
        note(partition(n, n / 5));
        note(with_places(n));
        note(in_place(n, 0));
        note(in_place(n / 2, 3));
        note(unique(n));
        note(with_gaps(n));
    }
    printf("%u\n", hash);
}
