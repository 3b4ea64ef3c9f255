// options: --passes ssa,unchecked,lower,dce
int a[9][10];

// ir lacks: of 10 // ir has: , 12
int constants_last(long i, long j) { return a[i + 1][j + 2]; } // applied lower: address arithmetic

// ir has: add i32 %i, 1
int may_wrap(int i, int j) { return a[i + 1][j]; }
