// options: -O1
// ir lacks: branch // asm has: cmov
int next(int x) { return x == 9 ? 0 : x + 1; } // applied if-convert: became a select

// ir has: branch
int guarded_division(int x, int d) { return d > 0 ? x / d : 0; } // missed if-convert: must not run

// ir has: branch
int guarded_load(int a[], int i) { return i < 5 ? a[i] : 0; }

double costly(double x) { return x > 0 ? sqrt(x) : 0; } // missed if-convert: the budget

void both(int x, int y) { if (x > 0 && y > 0) putchar(x); } // applied if-convert: share one branch
