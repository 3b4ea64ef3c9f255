// A multiple of the counter becomes a running sum, which then ends the loop too. Saves multiplications.
//   loupec explain --only induction --disable inline,specialize examples/induction.c
#include <stdio.h>

void tens(int n) {
    for (int i = 0; i < n; i++)
        printf("%d\n", i * 10);
}

int main(void) {
    tens(3);
    return 0;
}
