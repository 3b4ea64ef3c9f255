int depth;

int descend(int n) { depth++; int below = descend(n + 1); return depth / 3 - below; } // error: stack

int main(void) {
    puts("start");
    return descend(0);
}
