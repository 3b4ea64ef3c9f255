// Nothing writes memory between these loads, so one of each is enough.
#include <stdio.h>

int offset = 5, table[4] = {3, 1, 4, 1};

int lookup(int i) { return (table[i] + offset) * (table[i] - offset); }

int main(void) {
    int sum = 0;
    for (int i = 0; i < 100; i++)
        sum += lookup(i & 3);
    printf("%d\n", sum);
    return 0;
}
