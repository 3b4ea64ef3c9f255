// options: -O1
void top(int n) {
    while (n-- > 0) putchar(n); // applied rotate: at its bottom
}

void bottom(int n) {
    do putchar(n); while (n-- > 0); // no rotate
}
