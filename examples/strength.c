// Divisions by constants become multiplications, except where a float would round otherwise. Saves cycles.
//   loupec explain --only strength --disable inline,specialize examples/strength.c
#include <stdio.h>

unsigned hundreds(unsigned x) { return x / 100; }

int weekday(int day) { return day % 7; }

int differences(void) {
    int count = 0;
    for (float g = 1; g <= 10000; g++)
        count += g / 100.0f != g * 0.01f;
    return count;
}

int main(void) {
    printf("%u %d\n", hundreds(12345), weekday(-10));
    printf("g / 100.0f and g * 0.01f differ for %d of 10000\n", differences());
    return 0;
}
