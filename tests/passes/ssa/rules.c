// options: -O0
// ir lacks: slot
int merged(int c) {
    int x = 1; // applied ssa: with 1 merge // applied ssa: dominance frontier
    int unread = 0; // applied ssa: nothing would read it
    if (c) x = unread = 2;
    return x;
}

// ir lacks: slot
int small_array(int x) { int a[2] = {x, 1}; return a[0] + a[1]; }

// ir has: slot %a
int varying_subscript(int i) { int a[2] = {5, 1}; return a[i]; }

void set(int *p) { *p = 1; }

int passed_on(void) {
    int x = 0; // missed ssa: its address
    set(&x);
    return x;
}
