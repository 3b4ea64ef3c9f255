// The lanes that pass the test are packed together, and stored at once.
//   loupec explain --only vectorize examples/vectorize/filter.c
#include <stdio.h>

#define N 4000

int mark[N] = {3, -1, 4, -1, 5}, kept[N];

int main(void) {
    int count = 0;
    for (int i = 0; i < N; i++)
        if (mark[i] > 0) kept[count++] = mark[i];
    printf("%d %d\n", count, kept[2]);
    return 0;
}
