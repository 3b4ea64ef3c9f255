static int before(int v[], int distance) {
    return v[-distance]; // error: -2
}

int main(void) {
    int a[3] = {10, 20, 30};
    printf("%d\n", before(&a[1], 1));
    printf("%d\n", before(&a[1], 2));
}
