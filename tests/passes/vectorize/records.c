#include <math.h>
#include <stdio.h>

#define N 203

double x[N];
int a[N];

// ir has: any
double highest(int n) {
    double top = x[0];
    for (int i = 1; i < n; i++) // applied vectorize: lanes take `top` to stay the same
        if (x[i] > top) top = x[i];
    return top;
}

int last_least(int n) {
    int least = 1000, place = -1;
    for (int i = 0; i < n; i++) // applied vectorize: lanes take `place` to stay the same
        if (a[i] <= least) least = a[i], place = i;
    return place;
}

int first_greatest(int n) {
    int best = 0;
    for (int i = 1; i < n; i++) // applied vectorize: lanes take `best` to stay the same
        if (a[i] > a[best]) best = i;
    return best;
}

// The sum's partial results survive the strips that are given up.
double peak_and_sum(int n) {
    double top = -1;
    int sum = 0;
    for (int i = 0; i < n; i++) { // applied vectorize: with a partial result of `sum`
        sum += a[i];
        top = fmax(top, x[i]);
    }
    return top + sum;
}

int last_match(int n, int key) {
    int found = -1;
    for (int i = 0; i < n; i++) // applied vectorize: only the last strip that assigns `found` counts
        if (a[i] == key) found = i;
    return found;
}

// It changes in every iteration, so a guess is no use.
double decaying(int n) {
    double top = 0;
    for (int i = 0; i < n; i++) top = x[i] > top ? x[i] : top * 0.5; // missed vectorize: flow dependence
    return top;
}

// Nothing says that this test is rarely passed.
double positive_part(int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) // missed vectorize: `--fp reassociate` would allow it
        if (x[i] > 0) sum += x[i];
    return sum;
}

void show(void) {
    for (int n = N; n > 0; n -= 67) {
        printf("%g %g %g %g ", highest(n), peak_and_sum(n), decaying(n), positive_part(n));
        printf("%d %d %d %d\n", last_least(n), first_greatest(n), last_match(n, 4), last_match(n, -1));
    }
}

int main(void) {
    for (int i = 0; i < N; i++) x[i] = a[i] = i * i * 5 % 101;
    show();
    for (int i = 0; i < N; i++) x[i] = a[i] = i;
    show();
    // Of equal zeros the first counts, and a NaN never does.
    for (int i = 0; i < N; i++) x[i] = i == 70 ? -0.0 : i == 72 ? 0.0 : i % 50 == 9 ? NAN : -1, a[i] = 4;
    show();
}
