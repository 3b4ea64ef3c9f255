int a[301];

int main(void) {
    puts("before");
    int i = 0;
    while (a[i] != 7) i++; // error: 301
    printf("%d\n", i);
}
