// The part of <math.h> that is no instruction of the IR. A NaN has no sign here.

int isfinite(double x) { return fabs(x) < INFINITY; }

int signbit(double x) { return x < 0 || 1 / x < 0; }

// The type of `x` decides which numbers are subnormal.
int fpclassify(T x) {
    if (isnan(x)) return FP_NAN;
    if (isinf(x)) return FP_INFINITE;
    if (x == 0) return FP_ZERO;
    return fabs(x) < (sizeof x == sizeof(float) ? FLT_MIN : DBL_MIN) ? FP_SUBNORMAL : FP_NORMAL;
}

int isnormal(T x) { return fpclassify(x) == FP_NORMAL; }

REAL copysign(REAL x, REAL y) { return signbit(y) ? -fabs(x) : fabs(x); }

REAL fdim(REAL x, REAL y) { return x <= y ? 0 : x - y; }

REAL nan(const char *payload) { return NAN; }

REAL ldexp(REAL x, int exponent) { return __scale(x, exponent); }

REAL scalbn(REAL x, int exponent) { return __scale(x, exponent); }

int ilogb(REAL x) { return isnan(x) ? INT_MIN : logb(x); }

REAL frexp(REAL x, int *exponent) {
    *exponent = x != 0 && isfinite(x) ? logb(x) + 1 : 0;
    return __scale(x, -*exponent);
}

REAL modf(REAL x, REAL *whole) {
    *whole = trunc(x);
    return copysign(isinf(x) ? 0 : x - trunc(x), x);
}
