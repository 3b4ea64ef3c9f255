// options: --passes ssa,dse
int g;
void show(void) { putchar(g); }

void both_arms(int c) {
    g = 1; // applied dse: overwrites it
    if (c) g = 2; else g = 3;
}

void one_arm(int c) {
    g = 1; // no dse
    if (c) g = 2;
}

void read_by_callee(void) {
    g = 1; // no dse
    show();
    g = 2;
}
