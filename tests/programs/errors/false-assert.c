int a[300][300];

int main(void) {
    a[250][250] = 1;
    puts("start");
    for (int i = 0; i < 300; i++)
        for (int j = 0; j < 300; j++) {
            assert(a[i][j] == 0); // error: a[i][j] == 0
            a[i][j] = i;
        }
}
