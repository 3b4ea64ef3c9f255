// options: -O1
int a[100];

// ir has: ushr i32 %x, 2 // ir lacks: add
int assumed(int x) { [[assume(x >= 0)]]; return x / 4; }

// ir has: ushr i32 %x, 2 // ir lacks: add
int tested(int x) { if (x < 0) exit(1); return x / 4; }

// ir lacks: sshr
void counter(int n) { for (int i = 0; i < n; i++) putchar(i / 4); }

// ir has: sshr
void counter_may_wrap(int n) { for (int i = 0; i <= n; i++) putchar(i / 4); }

int any_sign(int x) { return x / 4; } // missed ranges: [[assume(x >= 0)]]

// ir lacks: check
void within(void) { for (int i = 99; i > 0; i--) putchar(a[i] + a[i - 1]); }

void one_too_far(void) { for (int i = 0; i <= 100; i++) putchar(a[i]); } // missed ranges: `i < 100`

// ir lacks: check.bounds
void symbolic(int n) { int b[n]; for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) b[j] = b[n - 1 - i]; }

// ir has: check.bounds
void symbolic_too_far(int n) { int b[n]; for (int i = 0; i < n; i++) b[i + 1] = 0; }

// ir lacks: check.divisor // ir has: no_overflow
int positive_divisor(int x, int d) { return d > 0 ? x / d : 0; }

// ir lacks: check.divisor // ir lacks: no_overflow
int nonzero_divisor(int x, int d) { return d != 0 ? x / d : 0; }

// ir lacks: rem
unsigned masked(unsigned x, int k) { return x % (1u << k); } // applied ranges: power of two

// ir has: srem
int masked_any_sign(int x, int k) { return x % (1 << k); }

// ir lacks: rem // asm has: cmov
int known_below(int x, int n) { [[assume(0 <= x && x < n)]]; return (x + 1) % n; }

// ir has: rem
int known_at_most(int x, int n) { [[assume(0 <= x && x <= n)]]; return (x + 1) % n; }

void round_the_loop(int n) {
    for (int x = 0; getchar() > 0; putchar(x))
        x = (x + 1) % n; // applied ranges: conditional move
}

// ir has: rem
void starts_anywhere(int x, int n) { for (; getchar() > 0; putchar(x)) x = (x + 1) % n; }

// ir has: rem
void modulus_changes(int n) { for (int x = 0; (n = getchar()) > 0; putchar(x)) x = (x + 1) % n; }
