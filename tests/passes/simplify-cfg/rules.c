// options: --passes ssa,simplify,simplify-cfg
// ir lacks: branch
int empty_arms(int x) { if (x) {} else {} return x; }

// ir has: branch
void one_arm(int x) { if (x) putchar(x); }

void threaded(int x) {
    bool found = false;
    if (x > 0) { putchar(1); found = true; }
    if (found) putchar(2); // applied simplify-cfg: jumps past it
}

void unknown(int x, bool found, bool other) {
    if (x > 0) { putchar(1); found = other; }
    if (found) putchar(2); // no simplify-cfg
}
