// The forms that are borrowed from C++ and C23.
#include <stdio.h>

constexpr int size = 2 * 2;
const int half = size / 2;
int table[size][half];

static void swap(int &a, int &b) { int saved = a; a = b; b = saved; }
static void bump(int *p) { *p += 100; }
static void forward(int &r) { bump(&r); swap(r, table[3][1]); }
static double sum(const double &a, const double &b) { return a + b; }
static int peek(const int *p) { return *p; }

int main(void) {
    int x = 1, y = 2;
    const int local = half + 1;
    static int cells[local] = {local, size};
    swap(x, y), swap(x, x), swap(cells[0], table[3][1]), forward(y);
    [[assume(x > 0)]];
    double d = 0.5;
    printf("%d %d %d %d %g %g %d\n", x, y, cells[0], table[3][1], sum(d, x), sum(d + 1, 2), peek(&local));
}
