static void fill(int n, int points[n][2]) {
    for (int i = 0; scanf("%d %d", &points[i][0], &points[i][1]) == 2; i++) // error: subscript 2
        printf("%d\n", points[i][1]);
}

int main(void) {
    int points[2][2];
    fill(2, points);
}
