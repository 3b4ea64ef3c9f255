// Two doubly recursive functions of floats: adaptive Simpson's rule, and a sum by halves.
#include <math.h>
#include <stdio.h>

#ifndef N
#define N 25
#endif

double curve(double x) { return 1.0 / (0.001 + x * x); }

double simpson(double from, double to, double at_from, double at_middle, double at_to, int depth) {
    double middle = (from + to) / 2, whole = (to - from) / 6 * (at_from + 4 * at_middle + at_to);
    if (depth == 0 || fabs(whole) < 1e-9) return whole;
    return simpson(from, middle, at_from, curve((from + middle) / 2), at_middle, depth - 1) +
           simpson(middle, to, at_middle, curve((middle + to) / 2), at_to, depth - 1);
}

double area(double from, double to, int depth) {
    if (depth == 0) return (to - from) * (from * from + to * to) * 0.5;
    double middle = (from + to) * 0.5;
    return area(from, middle, depth - 1) + area(middle, to, depth - 1);
}

int main(void) {
    printf("%.9f\n", simpson(-1, 1, curve(-1), curve(0), curve(1), N - 1));
    printf("%.9f\n", area(0, 3, N + 2));
    return 0;
}
