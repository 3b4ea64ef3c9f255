// options: --passes ssa,hoist-checks
int a[300];

void never_odd(int n, int t, int p[]) {
    for (int i = 2; i < n; i += 2) { // applied hoist-checks: guard
        if (i % 2 != 0 && i != t) p[i] = 1;
        a[i] = 1;
    }
}
