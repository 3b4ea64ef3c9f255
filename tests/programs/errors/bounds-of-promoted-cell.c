// The check on `b[i]` proves `a[j]` safe, so `a[j]` must not be loaded ahead of the loop.
int a[100], b[100];

int main(void) {
    int j = getchar() + 2000000001, n = j + 5;
    puts("start");
    if (j < 0) return 0;
    for (int i = j; i < n; i++) {
        int t = b[i]; // error: 2000000000
        a[j] += t;
    }
}
