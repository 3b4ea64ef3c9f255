// options: --passes ssa,reductions,vectorize,unroll-and-jam
int n = 9;

// The heaviest statement of the vector loop is a check, which stores nothing.
void count(float flags[][1][1]) {
    for (int j = 0; j < n; j++) { // no unroll-and-jam
        float sum = 8;
        for (unsigned long k = 0; k <= n; k += 3)
            if ((int)flags[1][1][0]) sum += j;
    }
}
