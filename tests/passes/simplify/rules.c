// options: -O1
int factored(int a, int x, int y) { return a * x + a * y; } // applied simplify: a*(x + y)
int unrelated(int a, int b, int x, int y) { return a * x + b * y; } // no simplify
int cancelled(int x, int y) { return x + y - y; } // applied simplify: (x + y) - y
int times_one(int x) { return x * 1; } // applied simplify: x * 1 = x

// ir has: smin
int lesser(int x, int y) { return x < y ? x : y; }

// ir lacks: min
double lesser_float(double x, double y) { return x < y ? x : y; }

// ir has: abs
int magnitude(int x) { return x < 0 ? -x : x; }

// ir lacks: abs
int negated_magnitude(int x) { return x < 0 ? x : -x; }

// ir lacks: fmul
double float_times_one(double x) { return x * 1.0; }

// ir has: fadd // ir has: fmul // ir has: fsub
double no_identities(double x) { return (x + 0.0) * 0.0 / (x - x); }

// ir has: or bool %b, %c // ir has: and bool %a // ir lacks: branch
bool shared_test(bool a, bool b, bool c) { return (a && b) || (a && c); }

// ir has: or bool %b, %c // ir has: and bool %a // ir lacks: branch
bool factored_test(bool a, bool b, bool c) { return a && (b || c); }

// ir lacks: or bool %b, %c
bool different_tests(bool a, bool b, bool c, bool d) { return (a && b) || (d && c); }
