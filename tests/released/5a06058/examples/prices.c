// Truncating a price to cents goes wrong, whether one multiplies or divides.
#include <math.h>
#include <stdio.h>

int main(void) {
    int multiplied = 0, divided = 0, rounded = 0;
    for (int cents = 0; cents < 10000; cents++) {
        double px = cents / 100.0, by_product = px * 100, by_quotient = px / 0.01;
        multiplied += (int)by_product != cents;
        divided += (int)by_quotient != cents;
        rounded += llround(by_product) != cents;
    }
    printf("wrong: %d multiplied, %d divided, %d rounded\n", multiplied, divided, rounded);
    return 0;
}
