// A loop of about three iterations must not pay for guards, threads and lanes at each call.
#include <stdio.h>
#ifndef N
#define N 40000000
#endif
#define LENGTH 4000000
double x[LENGTH], y[LENGTH];
void axpy(int n, double alpha, double bias, double from[], double to[]) {
    for (int i = 0; i < n; i++) to[i] += alpha * from[i] + bias;
}
int main(void) {
    for (int i = 0; i < 2000; i++) x[i] = i % 5;
    for (int call = 0; call < N; call++) {
        int at = call * 4 & 1023;
        axpy(2 + call % 3, 0.5, 1.0, &x[at], &y[at]);
    }
    printf("%.1f %.1f\n", y[1], y[18]);
    return 0;
}
