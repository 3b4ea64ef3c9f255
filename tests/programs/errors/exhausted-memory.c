int main(void) {
    long n = 1L << 50;
    puts("start");
    double huge[n]; // error: memory
    huge[n - 1] = 1.0;
    printf("%g\n", huge[getchar() + 1]);
}
