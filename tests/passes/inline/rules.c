// options: -O1
#define STEP x = x * x + (x >> 3);
#define STEPS STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP
int twice(int x) { return x + x; }
int medium(int x) { STEPS STEPS return x; }
int deep(int n) { return n ? 1 - deep(n / 2) : 0; }
int roomy(int i) { int a[5000]; return a[i]; }

int caller(int x) {
    x = twice(x); // applied inline: inlined `twice`
    x = medium(x); // missed inline: this call's budget is 40
    while (x < 0) x = medium(x); // applied inline: budget is 120
    x = deep(x); // missed inline: recursive
    return roomy(x); // missed inline: local arrays
}
