// a[0][8] lies within the array, but not within its row.
int a[8][8];

int main(void) {
    int sum = 0;
    printf("%d\n", a[1][0]);
    for (int j = 0; j <= 8; j++)
        sum += a[0][j]; // error: 8
    return sum;
}
