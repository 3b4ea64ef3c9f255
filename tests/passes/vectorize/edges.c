#include <math.h>
#include <stdio.h>

short samples[1000];
float levels[1000];
int a[60][60], b[60][60];

int loudest(void) {
    short most = 0;
    for (int i = 0; i < 1000; i++) // applied vectorize: partial result of `most`
        if (samples[i] > most) most = samples[i];
    return most;
}

float highest(void) {
#pragma loupec fp(reassociate)
    float most = -1;
    for (int i = 0; i < 1000; i++) most = fmaxf(levels[i], most); // applied vectorize: partial result
    return most;
}

float strictly_highest(void) {
    float most = -1;
    for (int i = 0; i < 1000; i++) most = fmaxf(most, levels[i]); // applied vectorize: lanes take `most` to stay the same
    return most;
}

void bordered(void) {
    for (int i = 0; i < 60; i++) // applied hoist-checks: proved to pass // applied vectorize: lanes
        for (int j = 0; j < 60; j++)
            if (i != 0 && j != 59) b[i][j] = a[i - 1][j + 1] + 1;
}

void two_bounds(int n, int m) {
    for (int i = 0; i < n && i < m; i++) samples[i] += i; // applied vectorize: lanes
}

int main(void) {
    for (int i = 0; i < 1000; i++) levels[i] = samples[i] = a[i % 60][i % 59] = i * 37 % 1009 - 500;
    bordered();
    two_bounds(getchar() + 700, 900);
    printf("%d %g %g %d %d\n", loudest(), highest(), strictly_highest(), b[1][0], b[59][59]);
}
