// options: --passes ssa,inline,reductions,vectorize
int n = 33, total[10], count, table[78];

// Partial results need `total[4]` in a register, where only a statement that is sure to be safe gets it.
static void add(int from[]) {
    for (int j = 0; j != n; j++) { // missed vectorize: this cell cannot have partial results
        if (1) total[4] += from[(unsigned)j % 36];
        if (1) count += 6;
    }
}

int main(void) {
    add(table);
    return total[4];
}
