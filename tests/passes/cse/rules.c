// options: --passes ssa,simplify,cse
int g, h, a[9];

// ir lacks: add i32 %i, %i
float squares(int i) { return (i * i) + (i * i) + sqrtf(i * i); } // applied cse: `i * i` repeats

int siblings(int x, int c) {
    if (c) return x * x;
    return x * x + 1; // no cse
}

int forwarded(int x) {
    g = x;
    h = 1;
    return g; // applied cse: reuses what line 13 stored
}

int neighbours(int i) {
    int x = a[i];
    a[i + 1] = 0;
    return x + a[i]; // applied cse: the load of `a[i]`
}

int maybe_same(int p[], int q[]) {
    int x = p[0];
    q[1] = 0;
    return x + p[0]; // missed cse: the store to `q[1]` may have changed it
}

int changed_later_in_loop(int n) {
    int x = g;
    while (n--) {
        x += g; // missed cse: loaded again
        g = n;
    }
    return x;
}
