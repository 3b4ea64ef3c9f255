static int quarter(int x) {
    [[assume(x >= 0)]]; // error: x >= 0
    return x / 4;
}

int main(void) {
    printf("%d\n", quarter(9));
    printf("%d\n", quarter(-9));
}
