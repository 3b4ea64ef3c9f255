// options: --disable inline
#include <stdio.h>

int a[100], counts[256], step[4] = {1, 0, 3, 2};
unsigned char text[100];
signed char signs[100];

// A short run goes straight to the original.
// ir has: spare
void clear(int n) {
    for (int i = 0; i < n; i++) a[i] = 0;
}

// ir lacks: check.
void bytes(void) {
    for (int i = 0; i < 100; i++) counts[text[i]]++; // applied hoist-checks: 2 checks are proved
}

// ir has: check.
void signed_bytes(void) {
    for (int i = 0; i < 100; i++) counts[signs[i]]++; // applied hoist-checks: left in the nest
}

void brief(int at) {
    for (int way = 0; way < 4; way++) a[at + step[way]] += way; // missed hoist-checks: too short
}

// The rows of an array of run-time size are counted ahead of the nest.
void rows(int n, int m, double x[n][m]) {
    for (int t = 0; t < 3; t++) // applied vectorize: lanes
        for (int i = 0; i < n; i++)
            for (int j = 0; j < m; j++) x[i][j] += t;
}

int main(void) {
    double x[2][9] = {{0}};
    clear(3);
    clear(text[0] + 100);
    bytes();
    signed_bytes();
    brief(text[0]);
    rows(2, 9, x);
    printf("%d %d %g\n", counts[0], a[3], x[1][8]);
}
