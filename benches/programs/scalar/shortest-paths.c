// Dijkstra's shortest paths with a binary heap, on a graph whose edges are linked lists.
#include <stdio.h>

#ifndef N
#define N 20000
#endif
#ifndef ROUNDS
#define ROUNDS 60
#endif
#define EDGES (8 * N)
#define FAR 1000000000

int first_edge[N], next_edge[EDGES], target[EDGES], length[EDGES];
int distance[N], heap_key[EDGES + 2], heap_node[EDGES + 2], heap_size;

void push(int key, int node) {
    int at = ++heap_size;
    while (at > 1 && heap_key[at / 2] > key) {
        heap_key[at] = heap_key[at / 2];
        heap_node[at] = heap_node[at / 2];
        at /= 2;
    }
    heap_key[at] = key;
    heap_node[at] = node;
}

void pop(void) {
    int key = heap_key[heap_size], node = heap_node[heap_size], at = 1;
    heap_size--;
    while (2 * at <= heap_size) {
        int child = 2 * at;
        if (child < heap_size && heap_key[child + 1] < heap_key[child]) child++;
        if (heap_key[child] >= key) break;
        heap_key[at] = heap_key[child];
        heap_node[at] = heap_node[child];
        at = child;
    }
    heap_key[at] = key;
    heap_node[at] = node;
}

void search(int source) {
    for (int node = 0; node < N; node++) distance[node] = FAR;
    distance[source] = 0;
    push(0, source);
    while (heap_size > 0) {
        int so_far = heap_key[1], node = heap_node[1];
        pop();
        if (so_far > distance[node]) continue;
        for (int edge = first_edge[node]; edge >= 0; edge = next_edge[edge])
            if (so_far + length[edge] < distance[target[edge]]) {
                distance[target[edge]] = so_far + length[edge];
                push(distance[target[edge]], target[edge]);
            }
    }
}

int main(void) {
    unsigned seed = 5;
    for (int node = 0; node < N; node++) first_edge[node] = -1;
    for (int edge = 0; edge < EDGES; edge++) {
        seed = seed * 1664525u + 1013904223u;
        target[edge] = (seed >> 8) % N;
        length[edge] = 1 + (seed >> 4) % 100;
        next_edge[edge] = first_edge[edge % N];
        first_edge[edge % N] = edge;
    }
    long total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        search(round * 31 % N);
        for (int node = 0; node < N; node++)
            if (distance[node] < FAR) total += distance[node];
    }
    printf("%ld\n", total);
    return 0;
}
