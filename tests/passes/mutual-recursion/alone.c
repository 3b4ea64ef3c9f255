// A joint frame with an array must not wait for `tail-recursion`, which may never come.
// options: --passes ssa,simplify-cfg,mutual-recursion
int fill(int n);
int count(int n) {
    if (n < 1) return 0;
    return fill(n - 1); // applied mutual-recursion: became a jump
}
int fill(int n) { int a[100]; return count(n + a[n % 100]); }

int odd(int n);
int even(int n) {
    if (n < 1) return 1;
    return odd(n - 1); // no mutual-recursion
}
int odd(int n) { return n < 1 ? 0 : even(n - 1); }
