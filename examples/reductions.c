// An integer sum and a maximum may be reordered. A float sum and a prefix sum may not. Saves cycles.
//   loupec explain --only reductions examples/reductions.c
#include <stdio.h>

int amount[1000], running[1000];

int main(void) {
    for (int i = 0; i < 1000; i++)
        amount[i] = i * 37 % 101 - 50;

    int balance = 0, largest = 0;
    for (int i = 0; i < 1000; i++) {
        if (amount[i] > 0)
            balance += amount[i];
        else
            balance -= 1;
        if (amount[i] > largest)
            largest = amount[i];
    }

    float mean = 0;
    for (int i = 0; i < 1000; i++)
        mean += amount[i] * 0.001f;

    int total = 0;
    for (int i = 0; i < 1000; i++) {
        total += amount[i];
        running[i] = total;
    }

    printf("%d %d %.9g %d\n", balance, largest, mean, running[500]);
    return 0;
}
