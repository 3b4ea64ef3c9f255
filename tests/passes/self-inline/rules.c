// options: -O1
#define STEP x = x * x + (x >> 3);
int small(int n) { return n < 1 ? 0 : 1 - small(n / 2); } // applied self-inline: levels
int large(int x) { STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP return x ? 1 - large(x) : 0; } // missed self-inline: limit
