// The error happens although nothing uses the element.
int main(void) {
    int a[4];
    puts("before");
    for (int i = 0; i < 6; i++) {
        int unused = a[i]; // error: 4
    }
    puts("after");
}
