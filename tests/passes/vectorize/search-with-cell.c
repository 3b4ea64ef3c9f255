// options: --passes ssa,reductions,vectorize
#include <stdio.h>

int a[300], total[2];

int main(void) {
    for (int i = 0; i < 300; i++) a[i] = 200 - i;
    for (int i = 0; i < 300 && a[i] != 0; i++) total[1] += a[i]; // missed vectorize: stays scalar
    printf("%d\n", total[1]);
}
