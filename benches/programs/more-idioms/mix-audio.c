// Mixes two tracks of 16-bit samples, and clips the result.
#include <stdio.h>

#ifndef N
#define N 6000
#endif
#ifndef ROUNDS
#define ROUNDS 60000
#endif

short voice[N], music[N], mixed[N];

static unsigned seed = 1;
static int next(int limit) {
    seed = seed * 1664525u + 1013904223u;
    return (int)((seed >> 8) % (unsigned)limit);
}

void mix(int n, const short a[], const short b[], short out[]) {
    for (int i = 0; i < n; i++) {
        int sample = a[i] + b[i];
        if (sample > 32767) sample = 32767;
        else if (sample < -32768) sample = -32768;
        out[i] = (short)sample;
    }
}

int main(void) {
    for (int i = 0; i < N; i++) {
        voice[i] = next(40000) - 20000;
        music[i] = next(40000) - 20000;
    }
    long check = 0;
    for (int round = 0; round < ROUNDS; round++) {
        voice[next(N)] = round % 30000;
        mix(N, voice, music, mixed);
        check += mixed[next(N)];
    }
    printf("%ld\n", check);
    return 0;
}
