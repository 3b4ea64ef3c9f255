// options: --passes ssa,lvn
int blocks(int a, int b) {
    int x = a * b;
    int y = b * a; // applied lvn: repeats line 3
    if (x + y) return a * b; // no lvn
    return 0;
}
