// options: -O1
// asm lacks: imul
int times_eight(int x) { return x * 8; } // applied strength: a shift

// asm has: lea // asm lacks: imul // asm lacks: shl
int times_five(int x) { return x * 5; }

// asm has: lea // asm lacks: imul // asm lacks: shl
long times_nine(long x) { return x * 9; }

// asm has: imul
int times_hundred(int x) { return x * 100; } // missed strength: stays a multiplication

// asm lacks: div
unsigned hundredth(unsigned x) { return x / 100; } // applied strength: by 1374389535 and a shift by 37

// ir has: ushr i32 %x, 2
unsigned quarter(unsigned x) { return x / 4; }

// ir has: and i32 %x, 511
unsigned low_bits(unsigned x) { return x % 512; }

// ir lacks: branch // asm lacks: div
int signed_quarter(int x) { return x / 4; } // applied strength: bias

// asm lacks: div
long wide(long x) { return x / -7 + x % 1000000007; }

// asm has: div
int unknown(int x, int d) { return x / d; } // missed strength: not a constant

bool multiple(int x) { return x % 7 == 0; } // applied strength: computes no remainder
bool one_more(int x) { return x % 7 == 1; } // applied strength: `x % 7` now uses

// ir lacks: srem
int both(int x, int d) { return x % d + x / d; } // applied strength: shares one division

// ir has: srem
int others(int x, int y, int d) { return x % d + y / d; }

// ir has: fmul f32 %g, 0.25
float exact(float g) { return g / 4.0f; }

// ir has: fdiv
float inexact(float g) { return g / 100.0f; } // missed strength: 5.0 / 100.0 is 0.05, but 5.0 * 0.01 is 0.049999997

// ir lacks: fdiv
float allowed(float g) {
#pragma loupec fp(reciprocal)
    return g / 100.0f;
}

// ir has: fadd f64 %g, %g
double twice(double g) { return 2 * g; } // applied strength: an addition

// ir lacks: fadd
double thrice(double g) { return 3 * g; } // no strength

void even(int x) { if (x % 2 == 0) putchar(x / 2); } // applied strength: leaves no remainder

// ir has: ushr
void odd(int x) { if (x % 2 != 0) putchar(x / 2); }

// ir has: ushr
void half_of_even(int x) { if (x % 2 == 0) putchar(x / 4); }
