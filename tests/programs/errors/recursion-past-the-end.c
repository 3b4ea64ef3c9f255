int a[5];

void fill(int n) {
    a[n] = n; // error: subscript 5
    printf("%d\n", n);
    fill(n + 1);
}

int main(void) { fill(0); }
