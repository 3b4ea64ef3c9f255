// options: -O1
int calls, blocked[41][41];

long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); } // applied tabulate: 262144 entries in 6144 KiB
double real_fib(double n) { return n < 2 ? n : real_fib(n - 1) + real_fib(n - 2); } // applied tabulate: by `n`
long choose(int n, int k) { return k == 0 || k == n ? 1 : choose(n - 1, k - 1) + choose(n - 1, k); } // applied tabulate: `n, k`

long paths(int i, int j, int last) { // applied tabulate: by `i, j`
    if (i > last || j > last || blocked[i][j]) return 0;
    return i == last && j == last ? 1 : paths(i + 1, j, last) + paths(i, j + 1, last);
}

long catalan(int n) { // applied tabulate: by `n`
    long sum = n == 0;
    for (int i = 0; i < n; i++) sum += catalan(i) * catalan(n - 1 - i);
    return sum;
}

int counted(int n) { calls++; return n < 2 ? n : counted(n - 1) + counted(n - 2); } // missed tabulate: writes memory
int noisy(int n) { return n < 2 ? putchar(n) : noisy(n - 1) + noisy(n - 2); } // missed tabulate: input or output
int tree(int n) { return n > 999 ? n : tree(2 * n) ^ tree(2 * n + 1); } // missed tabulate: overlap
int either(int n) { return n < 2 ? n : n % 2 ? either(n - 1) : either(n - 2); } // no tabulate

int main(void) {
    printf("%ld %.17g %ld %ld\n", fib(90), real_fib(90), choose(60, 30), catalan(30));
    printf("%ld", paths(0, 0, 30));
    blocked[0][1] = 1;
    printf(" %ld\n", paths(0, 0, 30));
}
