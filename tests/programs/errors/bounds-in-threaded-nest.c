int from[300][300];
double table[50], to[300][300];

int main(void) {
    for (int i = 0; i < 300; i++)
        for (int j = 0; j < 300; j++)
            from[i][j] = (i + j) % 50;
    from[280][3] = -7;
    puts("filled");
    for (int i = 0; i < 300; i++)
        for (int j = 0; j < 300; j++)
            to[i][j] = table[from[i][j]] + 1.0; // error: -7
    printf("%g\n", to[0][0]);
}
