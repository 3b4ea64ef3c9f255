int a[300], kept[101];

int main(void) {
    for (int i = 0; i < 300; i++) a[i] = i % 2;
    puts("before");
    int count = 0;
    for (int i = 0; i < 300; i++)
        if (a[i] > 0) kept[count++] = a[i]; // error: 101
    printf("%d\n", count);
}
