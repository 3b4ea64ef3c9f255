// Breadth-first searches through a grid with random walls.
#include <stdbool.h>
#include <stdio.h>

#ifndef N
#define N 700
#endif
#ifndef ROUNDS
#define ROUNDS 20
#endif

const int step_x[4] = {1, 0, -1, 0}, step_y[4] = {0, 1, 0, -1};
bool wall[N][N];
int distance[N][N], queue[N * N];

long explore(int start) {
    for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++)
            distance[y][x] = -1;
    int head = 0, tail = 0;
    long total = 0;
    queue[tail++] = start;
    distance[start / N][start % N] = 0;
    while (head < tail) {
        int y = queue[head] / N, x = queue[head] % N;
        head++;
        total += distance[y][x];
        for (int way = 0; way < 4; way++) {
            int ny = y + step_y[way], nx = x + step_x[way];
            if (ny < 0 || ny >= N || nx < 0 || nx >= N || wall[ny][nx] || distance[ny][nx] >= 0)
                continue;
            distance[ny][nx] = distance[y][x] + 1;
            queue[tail++] = ny * N + nx;
        }
    }
    return total;
}

int main(void) {
    unsigned seed = 21;
    for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++) {
            seed = seed * 1664525u + 1013904223u;
            wall[y][x] = seed >> 30 == 0;
        }
    long total = 0;
    for (int round = 0; round < ROUNDS; round++)
        total += explore(round * 7919 % (N * N));
    printf("%ld\n", total);
    return 0;
}
