// options: -O1
int a[100];

void two_bounds(int i) {
    for (int t = 0; t < 9 && i - t >= 0; t++) a[t] = i; // applied if-convert: share one branch
}

void costly_bound(int n, int half) {
    for (int i = 0; i < (half ? n / 3 : n / 5); i++) a[i] = i; // applied if-convert: became a select
}

int until_large(int n) {
    int sum = 0;
    for (int i = 0; i < n && sum < 100; i++) sum += a[i]; // no if-convert
    return sum;
}

void could_fault(int n, int d) {
    for (int i = 0; d != 0 && i < n / d; i++) a[i] = i; // no if-convert
}
