// options: --passes ssa,simplify-cfg,if-convert
#include <stdio.h>

int a[8], b[8];

void alike(int i, int x) {
    if (x > 0) a[i] = x; // applied if-convert: become one
    else if (x < -5) a[i] = 7;
    else a[i] = -x;
}

void elsewhere(int i, int x) {
    if (x > 0) a[i] = x; // no if-convert
    else a[i + 1] = 7; // no if-convert
}

void read_back(int i, int x) {
    if (x > 0) { a[i] = x; b[0] = a[1]; } // no if-convert
    else a[i] = 7; // no if-convert
}

int main(void) {
    for (int x = -7; x <= 7; x += 7) {
        alike(0, x);
        elsewhere(2, x);
        read_back(1, x);
        printf("%d %d %d %d %d\n", a[0], a[1], a[2], a[3], b[0]);
    }
}
