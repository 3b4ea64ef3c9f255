int a[300][300], b[300][300];

int main(void) {
    for (int i = 0; i < 300; i++)
        for (int j = 0; j < 300; j++)
            a[i][j] = i + j + 1;
    a[290][17] = 0;
    puts("filled");
    for (int i = 0; i < 300; i++)
        for (int j = 0; j < 300; j++)
            b[i][j] = 1000 / a[i][j]; // error: zero
    printf("%d\n", b[1][1]);
}
