// The check on `a[i]` proves `a[j]` safe, so that load must not move ahead of it.
int a[100];

int sum(int j, int n) {
    int total = 0;
    for (int i = j; i < n; i++) total += a[i] * a[j]; // error: 2000000000
    return total;
}

int main(void) {
    int j = getchar() + 2000000001;
    puts("start");
    if (j < 0) return 0;
    return sum(j, j + 5);
}
