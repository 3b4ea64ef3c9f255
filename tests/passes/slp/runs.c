// options: --disable inline
#include <stdio.h>

float a[8] = {1, 2, 3, 4, 5, 6, 7, 8}, b[8], pairs[400], scaled[400];
double p[2] = {1, 2}, q[2];

// ir has: fmul f32x4
void alike(float k) {
    b[0] = a[0] * k; // applied slp: the 4 like statements
    b[1] = k * a[1];
    b[2] = a[2] * k;
    b[3] = a[3] * k;
}

void unlike(void) {
    q[0] = p[0] * 3; // no slp
    q[1] = p[1] / 3;
}

// Each reads what the one before has written.
void chained(void) {
    a[1] = a[0] + 1; // no slp
    a[2] = a[1] + 1;
    a[3] = a[2] + 1;
    a[4] = a[3] + 1;
}

void may_overlap(double to[], double from[]) {
    to[0] = from[0] * 3; // no slp
    to[1] = from[1] * 3;
}

int next(void) {
    static int count;
    return ++count;
}

void from_calls(void) {
    q[0] = next() * p[0]; // no slp
    q[1] = next() * p[1];
}

// ir lacks: shuffle f32x8 %
void unrolled(void) {
    for (int i = 0; i < 400; i += 2) {
        scaled[i] = pairs[i] * 2 + 1;
        scaled[i + 1] = pairs[i + 1] * 3 + 1;
    }
}

int main(void) {
    for (int i = 0; i < 400; i++) pairs[i] = i;
    double r[3] = {1, 2, 3};
    alike(p[1]);
    unlike();
    chained();
    may_overlap(&r[1], r);
    may_overlap(q, p);
    from_calls();
    unrolled();
    printf("%g %g %g %g %g\n", b[3], a[4], r[2], q[1], scaled[399]);
}
