#include <stdio.h>

#define N 300

int a[N], u[2][N];
double field[2][600][600];

void echo(int lag) {
    for (int i = 100; i < 200; i++) a[i] = (a[i] + a[i - lag]) & 1023; // applied disambiguate: at least 16 iterations // applied vectorize: 16 lanes
}

void planes(int from, int to) {
    for (int i = 1; i < N; i++) u[to][i] = (u[from][i - 1] + u[from][i] + i) & 1023; // applied disambiguate: two planes // applied vectorize: lanes
}

void taking_turns(int steps) {
    for (int t = 0; t < steps; t++) // missed reductions: affine only in the loops inside it
        for (int i = 1; i < 599; i++) // applied vectorize: lanes // applied parallelize: `i` carries no dependence
            for (int j = 1; j < 599; j++)
                field[1 - t % 2][i][j] = field[t % 2][i - 1][j] + field[t % 2][i][j + 1] + j;
}

// The loop over `i` keeps its lanes inside one that computes its offset.
void rows(int n) {
    for (int row = 0; row < 4; row++) {
        int offset = a[row] % 100;
        for (int i = 0; i < n; i++) u[0][offset + i] += i; // applied vectorize: lanes
    }
}

// The neighbour would forbid lanes whatever the guard found.
void chained(int lag) {
    for (int i = 100; i < 200; i++) a[i] = (a[i - 1] + a[i - lag]) & 1023; // no disambiguate
}

// No dependence crosses from one iteration to another.
void same_column(int from, int to) {
    for (int i = 0; i < N; i++) u[to][i] += u[from][i] & 3; // no disambiguate
}

int main(void) {
    unsigned hash = 0;
    for (int i = 0; i < N; i++) a[i] = i * i % 101;
    for (int lag = -2; lag < 19; lag++) {
        echo(lag), chained(lag), rows(200), planes(lag & 1, lag >> 1 & 1), same_column(lag & 1, 0);
        for (int i = 0; i < N; i++) hash = hash * 31 + a[i] + u[0][i] + 3 * u[1][i];
    }
    taking_turns(2);
    printf("%u %g\n", hash, field[0][5][7]);
}
