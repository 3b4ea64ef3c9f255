// options: -O1 --disable tabulate,self-inline
int depth;
int square(int n) { return n * n; }
int noisy(int n) { return putchar(n); }

// ir lacks: call
int branches(int n, int steps) {
    if (n == 1) return steps;
    if (n % 2) return branches(3 * n + 1, steps + 1); // applied tail-recursion: became a jump
    return branches(n / 2, steps + 1); // applied tail-recursion: became a jump
}

// ir lacks: call
long factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); } // applied tail-recursion: pending `*`

// ir lacks: call
int squares(int n) { return n < 1 ? 0 : squares(n - 1) + square(n); }

// ir has: call i32 @fib
int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); } // applied tail-recursion: pending `+`

int prints_after(int n) { return n < 1 ? 0 : prints_after(n - 1) + noisy(n); } // no tail-recursion
int faults_after(int n) { return n < -5 ? 0 : faults_after(n - 1) + 100 / n; } // no tail-recursion
int reads_after(int n) { depth++; return n < 1 ? 0 : reads_after(n - 1) + depth; } // no tail-recursion
int alternates(int n) { return n < 1 ? 0 : n - alternates(n - 1); } // missed tail-recursion: not one associative
double harmonic(int n) { return n < 1 ? 0 : 1.0 / n + harmonic(n - 1); } // missed tail-recursion: reassociate

// ir lacks: call
double loose_harmonic(int n) {
#pragma loupec fp(reassociate)
    return n < 1 ? 0 : 1.0 / n + loose_harmonic(n - 1);
}

int passes_local(int n, int outer[]) {
    int own[2] = {outer[0] + 1, 0};
    return n < 1 ? outer[0] : passes_local(n - 1, own); // missed tail-recursion: frame
}
