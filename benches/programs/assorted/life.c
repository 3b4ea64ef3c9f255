// Conway's game of life on a board with a dead border.
#include <stdint.h>
#include <stdio.h>

#ifndef N
#define N 1000
#endif
#ifndef STEPS
#define STEPS 150
#endif

static uint8_t board[2][N + 2][N + 2];

static void step(uint8_t from[][N + 2], uint8_t to[][N + 2]) {
    for (int y = 1; y <= N; y++)
        for (int x = 1; x <= N; x++) {
            int around = -from[y][x];
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++)
                    around += from[y + dy][x + dx];
            to[y][x] = around == 3 || (around == 2 && from[y][x]);
        }
}

int main(void) {
    uint32_t seed = 11;
    for (int y = 1; y <= N; y++)
        for (int x = 1; x <= N; x++) {
            seed = seed * 1664525u + 1013904223u;
            board[0][y][x] = seed >> 30 == 0;
        }
    for (int t = 0; t < STEPS; t++)
        step(board[t % 2], board[(t + 1) % 2]);
    long alive = 0;
    for (int y = 1; y <= N; y++)
        for (int x = 1; x <= N; x++)
            alive += board[STEPS % 2][y][x] * (x ^ y);
    printf("%ld\n", alive);
    return 0;
}
