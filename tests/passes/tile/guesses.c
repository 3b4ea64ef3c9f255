// options: --cache 32K,1M
double a[900][900], b[900][900], c[900][900];

void known(void) {
    for (int i = 0; i < 900; i++) // applied tile: 6.2 MiB, and the cache
        for (int k = 0; k < 900; k++)
            for (int j = 0; j < 900; j++) c[i][j] += a[i][k] * b[k][j];
}

void unknown(int n) {
    for (int i = 0; i < n; i++) // applied tile: (if unknown trip counts are 1000)
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++) c[i][j] += a[i][k] * b[k][j];
}
