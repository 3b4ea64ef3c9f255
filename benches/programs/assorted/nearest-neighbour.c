// For each query, searches all points for the nearest.
#include <stdio.h>

#ifndef N
#define N 5000
#endif
#define DIMENSIONS 16

float points[N][DIMENSIONS], queries[N][DIMENSIONS];
int nearest[N];

float squared_distance(const float *p, const float *q) {
    float sum = 0;
    for (int d = 0; d < DIMENSIONS; d++)
        sum += (p[d] - q[d]) * (p[d] - q[d]);
    return sum;
}

int main(void) {
    unsigned seed = 4;
    for (int i = 0; i < N; i++)
        for (int d = 0; d < DIMENSIONS; d++) {
            seed = seed * 1664525u + 1013904223u;
            points[i][d] = seed >> 22;
            queries[i][d] = seed >> 12 & 1023;
        }
    for (int q = 0; q < N; q++) {
        float least = 1e30f;
        for (int p = 0; p < N; p++) {
            float distance = squared_distance(points[p], queries[q]);
            if (distance < least) {
                least = distance;
                nearest[q] = p;
            }
        }
    }
    unsigned hash = 0;
    for (int q = 0; q < N; q++)
        hash = hash * 31 + nearest[q];
    printf("%u\n", hash);
    return 0;
}
