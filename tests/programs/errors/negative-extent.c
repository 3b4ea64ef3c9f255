static void reserve(int n) {
    double unused[n]; // error: -1
    printf("%d\n", n);
}

int main(void) {
    for (int n = 1; n >= -1; n--)
        reserve(n);
}
