int right_triangles(int n) {
    int count = 0;
    for (int x = 1; x < n; x++) // applied vectorize: 16 lanes // no unroll-and-jam
        for (int y = x; y < n; y++)
            for (int z = y; z < n; z++) count += x * x + y * y == z * z;
    return count;
}
