// The schoolbook product of two polynomials, modulo a prime.
#include <stdio.h>

#ifndef N
#define N 12000
#endif
#define PRIME 998244353

long long f[N], g[N], product[2 * N - 1];

int main(void) {
    for (int i = 0; i < N; i++) {
        f[i] = (1LL * i * i * 48271 + 1) % PRIME;
        g[i] = (1LL * i * 69621 + 7) * i % PRIME;
    }
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            product[i + j] = (product[i + j] + f[i] * g[j]) % PRIME;
    long long hash = 0;
    for (int i = 0; i < 2 * N - 1; i++)
        hash = (hash * 131 + product[i]) % PRIME;
    printf("%lld\n", hash);
    return 0;
}
