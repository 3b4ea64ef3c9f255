// A statement that never runs gives a guard nothing to test. Yet new code may still load and store
// what it names, or count through its loops.
#include <stdio.h>

int total, bound, other[100], cube[50][50][50];

// Each is recursive, so that its arguments stay unknown.
void keeps_scalar(int *p, int n, int m) {
    if (m < 0) { keeps_scalar(p, n, m + 1); printf("."); }
    for (int i = 0; i < m; i++) {
        if (i < n) total += i;
        p[0] += 1;
    }
}

void keeps_bound(int *p, int *q, int m) {
    if (m < 0) { keeps_bound(p, q, m + 1); printf("."); }
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < bound; j++) q[j] += 1;
        p[0] = i + 1;
    }
}

void interchanged(int n, int m) {
    if (m < 0) { interchanged(n, m + 1); printf("."); }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            for (int k = 0; k < m; k++) cube[j][k][i] += i;
}

void interchanged_constants(int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < 2000000000; j++)
            for (int k = 0; k < 2000000000; k++) cube[j][k][i] += i;
}

int main(void) {
    int none, some, huge;
    if (scanf("%d %d %d", &none, &some, &huge) != 3) return 1;
    keeps_scalar(other, none, some);
    keeps_scalar(&total, none, some);
    keeps_bound(&bound, other, some);
    keeps_bound(&other[99], other, some - 49);
    interchanged(some, some);
    interchanged(none, huge);
    interchanged_constants(none);
    printf("%d %d %d\n", total, other[2], cube[1][2][3]);
    return 0;
}
