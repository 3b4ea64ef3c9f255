// Counts the solutions of a sudoku by backtracking.
#include <stdbool.h>
#include <stdio.h>

#ifndef N
#define N 60000
#endif

int grid[9][9];
long solutions, tries;

bool fits(int row, int column, int digit) {
    for (int i = 0; i < 9; i++)
        if (grid[row][i] == digit || grid[i][column] == digit) return false;
    int top = row - row % 3, left = column - column % 3;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            if (grid[top + i][left + j] == digit) return false;
    return true;
}

void solve(int cell) {
    if (cell == 81) {
        solutions++;
        return;
    }
    int row = cell / 9, column = cell % 9;
    if (grid[row][column] != 0) {
        solve(cell + 1);
        return;
    }
    for (int digit = 1; digit <= 9 && solutions < N; digit++) {
        tries++;
        if (fits(row, column, digit)) {
            grid[row][column] = digit;
            solve(cell + 1);
            grid[row][column] = 0;
        }
    }
}

int main(void) {
    for (int i = 0; i < 9; i++) grid[i][i * 4 % 9] = i + 1;
    solve(0);
    printf("%ld %ld\n", solutions, tries);
    return 0;
}
