// Each cell waits for two others, so
// neither loop is parallel. A skew makes
// a wavefront, whose inner loop is.
//
// Edit this, or change T: try Reset.
#include <stdio.h>

#define N 5
double a[N][N];

void sweep(void) {
  for (int i = 1; i < N; i++)
    for (int j = 1; j < N; j++)
      a[i][j] = a[i-1][j] + a[i][j-1];
}

int main(void) {
  a[0][1] = 1;
  sweep();
  printf("%g\n", a[N-1][N-1]);
  return 0;
}
