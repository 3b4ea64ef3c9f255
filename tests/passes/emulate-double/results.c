// options: --emulate-double
double table[2][2] = {{0.1, 0.2}, {0.3}}, total;

static void add(double x, double &sum) { sum += x; }

double mean(int n, double a[]) {
    double copy[n], sum = 0;
    for (int i = 0; i < n; i++) copy[i] = a[i];
    for (int i = 0; i < n; i++) add(copy[i], sum);
    return sum / n;
}

int main(void) {
    double unread = 2.5;
    int count = scanf("%lf %lf", &table[1][1], &unread);
    for (int i = 1; i <= 1000; i++) total += 1.0 / i;
    printf("%d %.12f %.12f %.1f\n", count, mean(4, table[0]), mean(2, &table[1][0]), unread);
    printf("%.10f %.12f %.12f %ld\n", total, sqrt(2.0), exp(table[0][0]), (long)(total * 1e9));
    printf("%d %d %f %f\n", 1 + 1e-12 > 1, isnan(sqrt(-total)) != 0, 1 / (total - total), -0.0 * total);
}
