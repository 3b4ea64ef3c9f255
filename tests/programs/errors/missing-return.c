static int sign(int x) { if (x > 0) return 1; } // error: sign

int main(void) {
    sign(0);
    puts("ignored");
    printf("%d\n", sign(5));
    printf("%d\n", sign(0));
}
