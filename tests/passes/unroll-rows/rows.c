#include <stdio.h>

int in[200][4], out[200][4], flat[800], wide[200][12];

void rows(void) {
    for (int i = 0; i < 200; i++) // applied vectorize: a stride of 4
        for (int c = 0; c < 4; c++) out[i][c] = in[i][c] * 3; // applied unroll-rows: 4 iterations
}

void flattened(void) {
    for (int i = 0; i < 200; i++)
        for (int c = 0; c < 4; c++) flat[4 * i + c] += in[i][c]; // applied unroll-rows: 4 iterations
}

void part_of_a_row(void) {
    for (int i = 0; i < 200; i++)
        for (int c = 0; c < 3; c++) out[i][c] += 1; // no unroll-rows
}

void window(void) {
    for (int i = 0; i < 200; i++)
        for (int c = 0; c < 4; c++) out[i][c] += flat[i + c]; // no unroll-rows
}

void long_rows(void) {
    for (int i = 0; i < 200; i++)
        for (int c = 0; c < 12; c++) wide[i][c] = i; // no unroll-rows
}

int main(void) {
    for (int i = 0; i < 800; i++) in[i / 4][i % 4] = i;
    rows();
    flattened();
    part_of_a_row();
    window();
    long_rows();
    printf("%d %d %d %d\n", out[7][2], out[199][3], flat[799], wide[199][11]);
}
