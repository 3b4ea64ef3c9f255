// `scanf` skips text, tells positions, and needs no room for an item that it does not read.
#include <stdio.h>

static int read_one(int *target) { return scanf("%d", target); }

int main(void) {
    int value = 0, before = -5, after = -5;
    long end = -5;
    int read = scanf("%*s %n%d%n%*[^\n]%ln", &before, &value, &after, &end);
    printf("%d: %d %d %d %ld\n", read, before, value, after, end);
    read = scanf(" %*[]a-c]%d%%%*2c%n!%n", &value, &before, &after);
    printf("%d: %d %d %d\n", read, value, before, after);
    scanf("%*[^\n]");

    int list[3], n = 0;
    while (scanf("%d", &list[n]) == 1) n++;
    printf("%d %d %d\n", n, list[n - 1], read_one(&list[n]));
    scanf("%*c");

    int points[2][2];
    n = 0;
    while ((read = scanf("%d,%d", &points[n][0], &points[n][1])) == 2) n++;
    printf("%d %d %d\n", read, n, points[1][1]);
    scanf("%*c");

    read = scanf("%d %d", &list[2], &list[3]);
    printf("%d %d\n", read, list[2]);
}
