// options: -O1 --disable inline
int total;
void show(void) { putchar(total); }

void global(int n) {
    for (int i = 0; i < n; i++)
        total += i; // applied promote: `total` lives in a register
}

void out_parameter(int n, double *sum, int a[]) {
    for (int i = 0; i < n; i++)
        *sum += a[i]; // applied promote: lives in a register
}

void may_overlap(int n, int *sum, int a[]) {
    for (int i = 0; i < n; i++)
        *sum += a[i]; // missed promote: the load of `a[i]` may touch it // no promote
}

void read_by_callee(int n) {
    for (int i = 0; i < n; i++) {
        total += i; // missed promote: the call on line
        show();
    }
}
