int main(void) {
    for (int n = 1; n > -2; n--)
        printf("%zu\n", sizeof(int[n])); // error: -1
}
