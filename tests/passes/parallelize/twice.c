// options: --passes ssa,simplify,parallelize,widen,parallelize
double too_small[1][1], grid[258][258];

// Each run shares out one of the nests.
// ir has: @fill.task2
void fill(void) {
    for (int i = 0; i < 258; i++)
        for (int j = 0; j < 258; j++) too_small[i][j] = ((i * 16 + j * 14) % 23 - 4) * 0.25;
    for (int i = 0; i < 258; i++)
        for (int j = 0; j < 258; j++) grid[i][j] = ((i * 26 + j * 23) % 7 - 5) * -1.0;
}
