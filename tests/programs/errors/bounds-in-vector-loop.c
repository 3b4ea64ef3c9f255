float x[64], y[64];

void add(int n, float *to, float *from) {
    for (int i = 0; i < n; i++)
        to[i] += 1.0f + from[i % 64]; // error: 64
}

int main(void) {
    add(64, x, y);
    puts("64 is fine");
    add(65, x, y);
    puts("65 is not");
}
