static int share(int total, int parts) {
    return total / parts; // error: zero
}

int main(void) {
    for (int parts = 4; parts >= 0; parts--)
        printf("%d\n", share(12, parts));
}
