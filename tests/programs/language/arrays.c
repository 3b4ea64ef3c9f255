// Initializers, run-time extents, and the ways to pass an array.
#include <stdio.h>

int nested[2][3] = {{1, 2, 3}, {4}};
int flat[2][3] = {1, 2, 3, 4,};
int partly[2][2][2] = {1, 2, {3, 4}, {5, {6}, 7}};
int counted[][2] = {1, 2, {3}, 4};
static const unsigned char bytes[] = {1, 255, 'a'};
double empty[2] = {};

static void show(const int *v, int n) {
    for (int i = 0; i < n; i++) printf("%d ", v[i]);
    putchar('\n');
}

static long trace(int n, int m, double a[n][m]) {
    double sum = 0;
    for (int i = 0; i < n && i < m; i++) sum += a[i][i];
    return sum + sizeof a[0];
}

static int corner(int a[][3]) { return a[-1][2]; }
static int first(int (*rows)[3]) { return (*rows)[1] + rows[1][0]; }
static int around(int v[100]) { return v[-1] + *v + v[1]; }
static int pass_on(int v[]) { return around(&v[1]); }
static void split(double x, int *whole, double *rest) { *whole = x; *rest = x - *whole; ++*whole; }
static void shift(int to[restrict], const int from[], int n) { while (n--) *&to[n] = from[n]; }

int main(void) {
    show(nested[0], 3), show(nested[1], 3), show(flat[1], 3);
    show(partly[0][1], 2), show(partly[1][0], 2), show(&partly[1][1][0], 2);
    printf("%zu %d %d\n", sizeof counted / sizeof counted[0], counted[1][1], counted[2][0]);
    printf("%zu %d %g\n", sizeof bytes, bytes[1] + bytes[2], empty[1]);

    for (int n = 1; n <= 4; n++) {
        int local[4] = {n, n * n}, m = n + 1;
        local[3] += n;
        show(local, 4);
        double a[n][m];
        m = 100;
        if (n == 2) continue;
        for (int i = 0; i < n; i++)
            for (int j = 0; j <= n; j++) a[i][j] = i * 10 + j;
        printf("%zu %zu %ld\n", sizeof a, sizeof(a[0]), trace(n, n + 1, a));
        if (n == 3) break;
    }

    printf("%d %d %d\n", corner(&nested[1]), first(nested), pass_on(flat[0]));
    int whole, copy[3];
    double rests[2];
    split(2.75, &whole, &rests[1]);
    shift(copy, nested[0], 3);
    printf("%d %g %d\n", whole, rests[1], copy[2]);
}
