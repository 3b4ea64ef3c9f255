// options: -O1
int a[100][100];

void multiples(int n) {
    for (int i = 0; i < n; i++)
        putchar(i * 10); // applied induction: the exit test now uses it
}

// ir has: %i
void product_may_wrap(long n) {
    for (long i = 0; i < n; i++)
        putchar(i * 10); // applied induction: running sum
}

// ir lacks: mul
void column(void) {
    for (int k = 0; k < 100; k++)
        putchar(a[k][5]); // applied induction: running sum
}

void not_linear(int n) {
    for (int i = 0; i < n; i++)
        putchar(i * i); // no induction
}
