// A pointer that comes from memory, a call or a choice may lead to any array, so no load is
// kept across a store through it.
#include <stdio.h>
#include <stdlib.h>

int first[40], second[40], *shared;

static int *other(int *a, int *b, int turns) { return turns ? other(b, a, turns - 1) : a; }

static int bump_shared(int times) { return times ? bump_shared(times - 1) + ++*shared : 0; }

static int bump_either(int which) {
    if (which > 1) return bump_either(which - 2) / 2;
    return ++*(which ? first : second);
}

static void keep(int *p, int depth) {
    if (depth) keep(p, depth - 1), first[39]++;
    else shared = p;
}

int main(void) {
    int local = 1, *block = calloc(40, sizeof *block);
    keep(&local, 2);
    local = 5;
    bump_shared(3);
    printf("%d\n", local);

    keep(block, 2);
    int before = block[0];
    bump_shared(2);
    printf("%d %d\n", before, block[0]);

    first[0] = 10;
    bump_either(5);
    printf("%d\n", first[0]);

    int *same = other(first, block, 3);
    for (int i = 0; i < 39; i++) same[i + 1] = block[i] + i;
    printf("%d\n", block[39]);

    // Each trip makes a new block with one and the same call.
    int *previous = block;
    for (int trip = 0; trip < 3; trip++) {
        int *fresh = malloc(sizeof *fresh);
        *fresh = trip;
        printf("%d %d\n", *previous, *fresh);
        free(previous);
        previous = fresh;
    }
    free(previous);
}
