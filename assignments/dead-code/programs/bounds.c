// The load is dead, but the check on its subscript must still stop the program.
#include <stdio.h>

int table[3];

int main(void) {
    for (int i = 0; i <= 3; i++) {
        int entry = table[i];
        printf("%d\n", i);
    }
    return 0;
}
