// options: --unchecked
// ir lacks: check
int dropped(int a[], int i, int d) { return a[i] / d; }

// ir has: check.assert
void asserted(int x) { assert(x > 0); }

// ir lacks: check // ir has: ushr i32 %x, 2 // ir lacks: add
int trusted(int x) { [[assume(x >= 0)]]; return x / 4; }
