// The division is invariant, but its error must wait for the iteration that reaches it.
int main(void) {
    int zero = getchar() + 1;
    for (int i = 0; i < 5; i++) {
        if (i == 3)
            printf("%d\n", 10 / zero); // error: zero
        printf("%d\n", i);
    }
}
