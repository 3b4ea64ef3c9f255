// options: -O0 --emulate-double
double table[3] = {0.1, 0.2};

// ir lacks: f64
long everything(double x, double a[], int i, float f) {
    double local[40] = {x};
    a[i] = -sqrt(fabs(x * table[i] / local[i] + i - f));
    return a[0] < x ? (long)x : (float)x;
}

// ir has: sin f64
double library(double x) { return sin(x); }

float single(float x) { return x * x; } // no emulate-double
