// options: -O1
#include <stdio.h>

// ir has: umax i8
unsigned char brighter(unsigned char a, unsigned char b) { return a > b ? a : b; }

// ir has: smin i16
short lower(short a, short b) { if (b < a) a = b; return a; }

// ir has: slt i32
int mixed(signed char a, unsigned char b) { return a < b; }

int factored(int z, int a, int x, int y) { return z + a * x - a * y; } // applied simplify: z + a*(x + y)

int below_both(int i, int n, int m) { return i < n && i < m; } // applied simplify: min(a, b)
int below_either(int i, int n, int m) { return i < n || i < m; } // applied simplify: max(a, b)
// ir lacks: smax
int not_one_value(int i, int j, int n, int m) { return i < n || j < m; }

// ir lacks: smin
int below_one(int i, int n, int m) { return i < n && m < i; }

int main(void) {
    int x = getchar();
    printf("%d %d %d %d\n", brighter(x, 7), lower(x, 7), mixed(x, x), factored(1, 2, 3, x));
    printf("%d %d %d\n", below_both(x, 0, -1), below_both(x, 0, 1), below_one(x, 0, -2));
}
