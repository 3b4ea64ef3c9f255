// options: -O1
// ir lacks: branch // ir has: putchar 4
void three(void) {
    for (int i = 0; i <= 4; i += 2) putchar(i); // applied unroll: 3 iterations
}

void many(void) {
    for (int i = 0; i < 100; i++) putchar(i); // no unroll
}

void steps_over_the_end(void) {
    for (int i = 0; i != 5; i += 2) putchar(i); // no unroll
}
