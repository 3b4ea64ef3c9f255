// options: --passes ssa,fold,simplify,simplify-cfg,hoist-checks,dce
int code[100];

// asm has: .case
int many_ways(int n, int x) {
    for (int i = 0; i < n; i++) // missed hoist-checks: every case of the `switch`
        switch (code[i]) {
            case 0: x += 3; break;
            case 1: x *= 5; break;
            case 2: x ^= i; break;
            case 3: x = -x; break;
            case 4: x >>= 1; break;
        }
    return x;
}

// asm lacks: .case
int two_ways(int n, int x) {
    for (int i = 0; i < n; i++) // applied hoist-checks: replaced by a guard
        switch (code[i]) {
            case 0: x += 3; break;
            case 1: x *= 5; break;
        }
    return x;
}
