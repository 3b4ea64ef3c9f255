// The quotient is dead, but the check on its divisor must still stop the program.
#include <stdio.h>

int main(void) {
    for (int i = 2; i >= 0; i--) {
        int quotient = 12 / i;
        printf("%d\n", i);
    }
    return 0;
}
