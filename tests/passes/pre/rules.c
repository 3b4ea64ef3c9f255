// options: --passes ssa,pre
int partial(int a, int b, int c) {
    int x = 0;
    if (c) x = a * b;
    return x + a * b; // applied pre: not computed again
}

int not_anticipated(int a, int b, int c, int d) {
    int x = 0;
    if (c) x = a * b;
    if (d) x += a * b; // no pre
    return x;
}

int killed(int a, int b, int c) {
    int x = 0;
    if (c) x = a * b, a++;
    return x + a * b; // no pre
}
