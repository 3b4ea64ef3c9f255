// options: -O1
void counted(int n, int a[]) {
    for (int i = 0; i < n; i++) a[i] = 0; // applied widen: `i` never wraps
}

void may_wrap(int n, int a[]) {
    for (int i = 0; i < n; i += 2) a[i] = 0; // no widen
}
