// The error happens although nothing uses the result.
int main(void) {
    unsigned long zero = 0;
    puts("before");
    unsigned long unused = 7 % zero; // error: zero
    puts("after");
}
