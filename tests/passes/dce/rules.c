// options: --passes ssa,dce
static int unused(void) { return 1; } // applied dce: nothing calls it
int kept(void) { return 1; } // no dce

// ir lacks: mul
int dead_cycle(int n) { int x = 1; for (int i = 0; i < n; i++) x *= 3; return n; }

// ir lacks: store
void unread_array(int i) { int a[100]; a[i] = 1; }

// ir has: check.divisor // ir lacks: sdiv
void unused_quotient(int d) { int q = 1 / d; }

int endless(int n) { while (n) {} return 0; }

// ir lacks: @kept // ir has: @endless
void unused_calls(void) { kept(); endless(1); }
