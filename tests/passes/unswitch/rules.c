// options: -O1
void invariant(int n, int loud) {
    for (int i = 0; i < n; i++)
        if (loud > 0) putchar(i); // applied unswitch: tested once
}

void varying(int n, int loud) {
    for (int i = 0; i < n; i++)
        if (loud > i) putchar(i); // no unswitch
}
