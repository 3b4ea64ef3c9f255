// options: -O1 --fp contract
// ir has: fma
double fused(double a, double x, double y) { return y - a * x; }

// ir lacks: fma
double shared(double a, double x, double y) { double p = a * x; return (p + y) / p; }

// ir lacks: fma
double strict(double a, double x, double y) {
#pragma loupec fp(strict)
    return a * x + y;
}
