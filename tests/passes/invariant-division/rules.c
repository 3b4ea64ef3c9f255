// options: -O1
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
