// `scanf` changes only the targets that it gets to.
#include <stdio.h>

static int read_pair(int *first, long second[]) { return scanf("%d,%ld", first, &second[1]); }

int main(void) {
    int i = -1, j = -1;
    long l[2] = {0, -1};
    float f; double d; char c; unsigned short h;
    int read = read_pair(&i, l);
    printf("%d %d %ld\n", read, i, l[1]);
    read = scanf("%f %*d %lf %c %hx", &f, &d, &c, &h);
    printf("%d %g %g %c %d\n", read, f, d, c, h);
    read = scanf("%d %d", &i, &j);
    printf("%d %d %d\n", read, i, j);
    while ((i = getchar()) != EOF) putchar(i);
    read = scanf("%d", &j);
    printf("%d %d\n", read, j);
}
