// options: -O1
int a[100], b[100];

void invariant(int n, int k, int x) {
    for (int i = 0; i < n; i++)
        b[i] = a[k] + x * k; // applied licm: `x * k` // applied licm: the load of `a[k]` // applied licm: check on `k`
}

void swept(int n, int k) {
    for (int i = 0; i < n; i++)
        a[i] = a[k] + 1; // missed licm: the store to `a[i]` may change it
}

void guarded(int n, int x, int d) {
    for (int i = 0; i < n; i++)
        if (a[i])
            b[i] = x / d; // missed licm: not sure to reach it
}

void after_output(int n, int k) {
    for (int i = 0; i < n; i++) {
        putchar(i);
        b[k] = i; // missed licm: the bounds check on `k` is invariant, but stays
    }
}
