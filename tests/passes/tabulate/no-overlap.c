// options: -O1
int a[200], parent[200];

long one_or_the_other(int i) { // missed tabulate: only one call
    long sum = 0;
    if (i == 200) return 0;
    if (a[i] > 0) sum += one_or_the_other(i + 1) + 1;
    if (a[i] <= 0) sum += one_or_the_other(i + 1);
    return sum;
}

int subtree(int i) { // missed tabulate: only one call
    int size = 1;
    for (int child = i + 1; child < 200; child++)
        if (parent[child] == i) size += subtree(child);
    return size;
}

long one_is_fixed(int n) { return n <= 0 ? 1 : one_is_fixed(0) + one_is_fixed(n - 1); } // missed tabulate: only one call

long paths(int i, int j) { // applied tabulate: by `i, j`
    long sum = i == 0 && j == 0;
    if (i > 0) sum += paths(i - 1, j);
    if (j > 0) sum += paths(i, j - 1);
    return sum;
}
