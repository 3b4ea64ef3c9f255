// Inlined with a pointer into an array, a loop keeps the lanes that it has alone.
#include <stdio.h>

int line[1000], gains[300], grid[20][300];

static void keep(int n, int to[], int from[]) {
    for (int i = 0; i < n; i++) if (from[i] > 0) to[i] = from[i]; // applied vectorize: lanes
}

static int find(int n, int a[], int key) {
    for (int i = 0; i < n; i++) if (a[i] == key) return i; // applied vectorize: lanes skip ahead
    return -1;
}

void shifted(int n) { keep(n, &line[1], gains); }
void anywhere(int n, int k) { keep(n, &line[k], gains); }
void in_row(int n, int k) { keep(n, &grid[k][3], gains); }
void passed_on(int n, int k, int a[]) { keep(n, &a[k], gains); }
void in_given_row(int n, int k, int width, int m[][width]) { keep(n, m[k], gains); }
int find_from(int n, int k) { return find(n, &line[k], 5); }

int main(void) {
    unsigned hash = 0;
    for (int n = 0; n < 290; n += 17) {
        // A lane that is not taken may lie beyond the array.
        for (int i = 0; i < 300; i++) gains[i] = i < n ? (i * i + n) % 11 - 4 : 0;
        shifted(n), anywhere(300, 1000 - n), in_row(n, n % 20), passed_on(300, 999 - n, line);
        in_given_row(n, 19, 300, grid);
        hash = hash * 31 + find_from(n, 1000 - n);
        for (int i = 0; i < 1000; i++) hash = hash * 7 + line[i] + grid[i % 20][i % 300];
    }
    printf("%u\n", hash);
}
