// options: --passes ssa,schedule --cache 1K,1K
long a[90][90], b[90][90];

void one_row_is_too_little(int count, int steps) {
    for (int i = 0; i < count; i++) // missed schedule: `sum` would need a large array
        for (int j = 0; j < steps; j++) {
            long sum = 0;
            for (int k = 1; k < j; k += 2) sum += a[k][0] - b[1][i];
        }
}
