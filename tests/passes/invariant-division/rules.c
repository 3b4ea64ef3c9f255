// options: -O1 --disable unroll
void fixed(int n, long a[], long d) {
    for (int i = 0; i < n; i++)
        a[i] /= d; // applied invariant-division: magic number of `d`
}

void varying(int n, long a[], long d) {
    for (int i = 0; i < n; i++)
        a[i] /= d++; // no invariant-division
}

void brief(long a[], long d) {
    for (int i = 0; i < 10; i++)
        a[i] /= d; // missed invariant-division: too short
}

void strict(int n, double a[], double d) {
    for (int i = 0; i < n; i++)
        a[i] /= d; // missed invariant-division: fp(reciprocal)
}

void loose(int n, double a[], double d) {
#pragma loupec fp(reciprocal)
    for (int i = 0; i < n; i++)
        a[i] /= d; // applied invariant-division: reciprocal of `d`
}

// ir has: udiv i64 -1
void remainder_alone(int n, unsigned long a[], unsigned long d) {
    for (int i = 0; i < n; i++)
        a[i] %= d; // applied invariant-division: magic number of `d`
}

// ir lacks: udiv i64 -1
void beside_its_quotient(int n, unsigned long a[], unsigned long d) {
    for (int i = 0; i < n; i++)
        a[i] = a[i] % d + a[i] / d; // applied invariant-division: magic number of `d`
}
