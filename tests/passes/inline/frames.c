// options: -O1
int with_array(int i) { int a[1000]; return a[i]; }
int with_pair(int i) { int a[2]; return a[i]; }
int with_run_time_extent(int n) { int a[n]; return a[n - 1]; }

int recursive(int n) {
    if (n == 0) return 0;
    int x = with_array(n); // missed inline: each level of this recursion
    x += with_pair(n & 1); // applied inline: inlined `with_pair`
    x += with_run_time_extent(n); // applied inline: inlined `with_run_time_extent`
    return x - recursive(n - 1);
}

int crowded(int x) {
    x = with_array(with_array(with_array(x))); // applied inline: inlined `with_array`
    x = with_array(x); // applied inline: inlined `with_array`
    return with_array(x); // missed inline: this frame, which has grown enough
}
