// A costly branch that is rarely taken must not be computed for every element.
#include <math.h>
#include <stdio.h>
#ifndef N
#define N 4096
#endif
#ifndef ROUNDS
#define ROUNDS 50000
#endif
double a[N], b[N];
int main(void) {
    for (int i = 0; i < N; i++) a[i] = i % 1000 == 0 ? 2.0 + i : -1.0;
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < N; i++)
            if (a[i] > 0) b[i] = sqrt(a[i] + b[i]) / (1.0 + sqrt(a[i] / (b[i] + 2.0)));
    printf("%.6f %.6f\n", b[0], b[N * 3000 / 4096]);
    return 0;
}
