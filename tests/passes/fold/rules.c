// options: -O1
// ir has: return 1
int survives_loop(int n) { int x = 1; while (n-- > 0) if (x != 1) x = 2; return x; }

// ir lacks: return 1
int changes_late(int n) { int x = 1; while (n-- > 0) if (n == 7) x = 2; return x; }

// ir has: return 4.442879185415692
double library(void) { return sqrt(2.0) * 3.14159; }

const int squares[] = {0, 1, 4, 9};
int changing[] = {0, 1, 4, 9};

// ir has: return 9
int constant_table(void) { int i = 3; return squares[i]; }

// ir has: load
int other_table(void) { int i = 3; return changing[i]; }

// ir has: check.divisor
int by_zero(void) { int zero = 0; return 1 / zero; }
