// options: -O1
// ir lacks: branch // asm has: cmov
int next(int x) { return x == 9 ? 0 : x + 1; } // applied if-convert: became a select

// ir has: branch
int guarded_division(int x, int d) { return d > 0 ? x / d : 0; } // missed if-convert: must not run

// ir has: branch
int guarded_load(int a[], int i) { return i < 5 ? a[i] : 0; }

double costly(double x) { return x > 0 ? sqrt(x) : 0; } // missed if-convert: the budget

void both(int x, int y) { if (x > 0 && y > 0) putchar(x); } // applied if-convert: share one branch

int key[100], left[100], right[100], few[50];

// ir lacks: branch
int child(int at, int x) { return x < key[at] ? left[at] : right[at]; } // applied if-convert: became a select

// ir has: branch
int shorter(int at, int x) { return x < key[at] ? left[at] : few[at]; } // no if-convert

long coin(long x, long y) { return x & 1 ? y * y * y * y * y * y : y; } // applied if-convert: became a select

long sign(long x, long y) { return x < 0 ? y * y * y * y * y * y : y; } // missed if-convert: the budget is 12
