// Plays the game of life on a torus, swapping two buffers.
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define ROWS 12
#define COLUMNS 20
typedef bool Row[COLUMNS];
typedef Row Board[ROWS];

static int neighbours(Row *board, int row, int column) {
  static const struct { signed char dy, dx; } around[] = {
      {-1, -1}, {-1, 0}, {-1, 1}, {0, -1}, {0, 1}, {1, -1}, {1, 0}, {1, 1}};
  int count = 0;
  for (unsigned k = 0; k < sizeof around / sizeof around[0]; ++k)
    count += board[(row + around[k].dy + ROWS) % ROWS][(column + around[k].dx + COLUMNS) % COLUMNS];
  return count;
}

int main(void) {
  static Board first, second;
  const char *glider[] = {".#.", "..#", "###"};
  Row *now = first, *next = second;
  for (int r = 0; r < 3; ++r)
    for (const char *c = glider[r]; *c; ++c) now[r][c - glider[r]] = *c == '#';
  memset(&now[8][10], true, 3);
  for (int generation = 0; generation < 21; ++generation) {
    for (int r = 0; r < ROWS; ++r)
      for (int c = 0; c < COLUMNS; ++c)
        switch (neighbours(now, r, c)) {
          case 2: next[r][c] = now[r][c]; continue;
          case 3: next[r][c] = true; break;
          default: next[r][c] = false;
        }
    if (memcmp(now, next, sizeof(Board)) == 0) break;
    Row *spare = now;
    now = next;
    next = spare;
  }
  for (int r = 0; r < ROWS; ++r) {
    for (int c = 0; c < COLUMNS; ++c) fputs(now[r][c] ? "[]" : " .", stdout);
    puts("");
  }
}
