double a[100], b[101];

int main(void) {
    puts("start");
    for (int i = 0; i <= 100; i++)
        b[i] = a[i] * 2.0; // error: 100
    printf("%g\n", b[0]);
}
