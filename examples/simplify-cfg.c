// A flag is set and then tested, so each path can jump straight to its outcome. Saves jumps.
//   loupec explain --only simplify-cfg examples/simplify-cfg.c
#include <stdbool.h>
#include <stdio.h>

void report(int x) {
    bool is_large = false;
    if (x > 9) {
        printf("%d is ", x);
        is_large = true;
    }
    if (is_large)
        puts("large");
}

int main(void) {
    report(5);
    report(50);
    return 0;
}
