// Names of the library that a program has for things of its own.
#include <stdio.h>

int time = 3, clock[2] = {4, 5}, y1, argc = 6;
static unsigned state = 1;

static int rand(void) { return (state = state * 1103515245 + 12345) >> 16 & 255; }
static int strlen(int x) { return x + 1; }
static void free(int a[]) { a[0] = 0; }
static double tan(double x) { return x / 2; }

int main(void) {
    int malloc = 7, memset = 8, clock_t = 9, isdigit = rand();
    free(clock);
    printf("%d %d %d %d %g\n", time + y1 + argc, clock[0] + clock[1], strlen(malloc), memset * clock_t, tan(isdigit));
}
