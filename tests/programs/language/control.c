// Statements, scopes, short circuits and recursion.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

int is_even(unsigned);
static int is_odd(unsigned n) { return n ? is_even(n - 1) : 0; }
int is_even(unsigned n) { return !n || is_odd(n - 1); }

int count = 100;
static int next(void) { static int count = 10; return count++; }
static int other(void) { static int count; return --count; }
static int say(int x) { printf("<%d>", x); return x; }
static void quiet(int x) { if (x) return; putchar('q'); }
static int forever(int x) { while (1) if (++x % 7 == 0) return x; }
static int sometimes(int x) { if (x) return 1; }

int main() {
    printf("%d %d\n", is_even(10), is_odd(10));
    next(), other();
    printf("%d %d %d\n", next(), other(), count);

    int both = say(0) && say(1), either = say(2) || say(3);
    if (!(say(4) && !say(0)) || say(5)) puts(" taken");
    both ? quiet(1) : quiet(0);
    printf(" %d %d %d\n", both, either, (say(6), say(0) ? say(7) : say(8)));

    for (int i = 0, j = 9; i < j; i++, j--) {
        int j = i * 2;
        if (i == 1) continue;
        if (i > 1)
            if (i == 3) break;
            else putchar('e');
        printf("%d ", j);
    }
    int k = 0;
    do {
        if (++k == 2) continue;
        for (;;) break;
        { int k = 7; k++; }
        printf("k%d ", k);
    } while (k < 3);
    while (k --> 0);
    do putchar('!'); while (0);

    sometimes(0), (void)sometimes(0);
    k ? sometimes(0) : sometimes(0);
    printf(" %d %d %d\n", k, forever(8), sometimes(1));
    assert(k == -1);
    if (k) exit(EXIT_SUCCESS);
    puts("not reached");
}
