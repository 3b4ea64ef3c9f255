static void ignore(int v[]) {}

int main(void) {
    int a[4], n = 4;
    ignore(&a[n]);
    puts("one past is fine");
    ignore(&a[n + 1]); // error: 5
}
