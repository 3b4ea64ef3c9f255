int main(void) {
    int a[3], n = 3;
    printf("%d\n", scanf("%d", &a[n]));
    scanf("%d", &a[n + 1]); // error: subscript 4
}
