// Builds a binary search tree whose links are subscripts, and a union-find forest, and walks both.
#include <stdio.h>

#ifndef N
#define N 4000
#endif
#ifndef ROUNDS
#define ROUNDS 600
#endif

int key[N + 1], left[N + 1], right[N + 1], count;
int parent[N];

void insert(int value) {
    int fresh = ++count, at = 1;
    key[fresh] = value;
    left[fresh] = right[fresh] = 0;
    while (at != fresh) {
        if (value < key[at]) {
            if (left[at] == 0) left[at] = fresh;
            at = left[at];
        } else {
            if (right[at] == 0) right[at] = fresh;
            at = right[at];
        }
    }
}

int depth_of(int value) {
    int depth = 0;
    for (int at = 1; at != 0 && key[at] != value; depth++) at = value < key[at] ? left[at] : right[at];
    return depth;
}

int find(int member) {
    while (parent[member] != member) {
        parent[member] = parent[parent[member]];
        member = parent[member];
    }
    return member;
}

int main(void) {
    unsigned seed = 3;
    long total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        count = 0;
        for (int i = 0; i < N; i++) parent[i] = i;
        for (int i = 0; i < N; i++) {
            seed = seed * 1664525u + 1013904223u;
            insert(seed >> 12);
        }
        for (int i = 1; i <= N; i++) {
            total += depth_of(key[i]);
            int root = find(key[i] % N);
            parent[root] = find(i - 1);
        }
        total += find(round % N);
    }
    printf("%ld\n", total);
    return 0;
}
