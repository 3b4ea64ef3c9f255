int main(void) {
    int a[3], n = 0;
    while (scanf("%d", &a[n]) == 1) // error: subscript 3
        printf("%d\n", a[n++]);
}
