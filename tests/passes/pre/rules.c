// options: --passes ssa,pre
int partial(int a, int b, int c) {
    int x = 0;
    if (c) x = a * b;
    return x + a * b; // applied pre: not computed again
}

int not_anticipated(int a, int b, int c, int d) {
    int x = 0;
    if (c) x = a * b;
    if (d) x += a * b; // no pre
    return x;
}

int killed(int a, int b, int c) {
    int x = 0;
    if (c) x = a * b, a++;
    return x + a * b; // no pre
}

// The textbook's example: the path that assigns an operand computes the sum anew.
int assigned(int b, int c, int p) {
    int a = 0;
    if (p) c = 2 * p;
    else a = b + c;
    return a ^ (b + c); // applied pre: `b + c` is not computed again
}

int both_assigned(int b, int c, int p, int q) {
    int a = b * c;
    if (p) b = q;
    else if (q) c = p;
    return a ^ (c * b); // applied pre: not computed again
}

int exchanged(int b, int c, int p) {
    int a = b - c, old = b;
    if (p) b = c, c = old;
    return a ^ (b - c); // applied pre: not computed again
}

int nested(int b, int c, int d, int p) {
    int a = (b + c) * d;
    if (p) c = p;
    return a ^ ((b + c) * d); // applied pre: `b + c` // applied pre: * d`
}

// Only the iterations that assign `c` multiply.
int seldom_assigned(int b, int c, int n) {
    int sum = b * c;
    for (int i = 0; i < n; i++) {
        if (i % 8 == 0) c = i;
        sum += b * c; // applied pre: `b * c` is not computed again
    }
    return sum;
}

int invariant(int b, int c, int n) {
    do n -= b * c; // applied pre: `b * c` is not computed again
    while (n > 0);
    return n;
}

// The loop might not run at all.
int invariant_but_not_anticipated(int b, int c, int n) {
    while (n > 0) n -= b * c; // no pre
    return n;
}

int assigned_on_both_paths(int b, int c, int p) {
    int a = b + c;
    if (p) c = 2 * p;
    else c = 3 * b;
    return a ^ (b + c); // no pre
}

int assigned_but_not_anticipated(int b, int c, int p, int q) {
    int a = b + c;
    if (p) c = 2 * p;
    if (q) a ^= b + c; // no pre
    return a;
}

// A product after `b = q` would be wasted if `c` were assigned too.
int assigned_in_turn(int b, int c, int p, int q) {
    int a = b * c;
    if (p) b = q;
    if (q) c = p;
    return a ^ (b * c); // no pre
}

int may_fault(int b, int c, int p) {
    int a = b / c;
    if (p) c = p;
    return a ^ (b / c); // no pre
}

// Only the first iteration would gain, and each would need another jump.
int assigned_in_each_iteration(int b, int c, int n) {
    int sum = b * c;
    do sum ^= b * c, c += n; // no pre
    while (sum < n);
    return sum;
}
