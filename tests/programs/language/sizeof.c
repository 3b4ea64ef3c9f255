// `sizeof` evaluates its operand only if that has a run-time extent.
#include <stdio.h>

static int say(int x) { printf("<%d>", x); return x; }

static void parameter(int n, double m[][n]) {
    int i = 0;
    size_t row = sizeof m[i++], element = sizeof m[i++][0];
    printf("%zu %zu %zu %d\n", row, element, sizeof *m, i);
}

int main(void) {
    int n = 3, i = 0;
    int varying[n][n], fixed_rows[n][5], cube[2][n][4];
    double matrix[2][n];
    printf("%zu\n", sizeof varying[say(1)]);
    printf("%zu\n", sizeof varying[say(1)][say(2)]);
    printf("%zu\n", sizeof fixed_rows[say(1)]);
    printf("%zu\n", sizeof(cube[say(1)]));
    printf("%zu\n", sizeof cube[say(1)][say(2)]);
    printf("%zu\n", sizeof sizeof varying[say(1)]);
    printf("%zu\n", sizeof varying[say(3)]);
    parameter(n, matrix);

    printf("%zu %zu\n", sizeof(int[3][4]), sizeof("a\0" "b"));
    printf("%zu\n", sizeof(short[2][say(7)]));
    size_t size = sizeof(long[n++]) + sizeof(i++);
    printf("%zu %zu %d %d\n", size, sizeof varying, n, i);
}
