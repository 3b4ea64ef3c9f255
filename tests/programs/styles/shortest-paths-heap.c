/* Finds shortest paths in a random graph with a binary heap of structs. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#define SWAP(T, a, b) do { T tmp_ = (a); (a) = (b); (b) = tmp_; } while (0)
struct edge { int to, weight, next; };
struct item { long distance; int vertex; };
struct heap { int size; struct item at[1024]; };

static void push(struct heap *h, struct item it)
{
    int i = h->size++;
    for (; i && h->at[(i - 1) / 2].distance > it.distance; i = (i - 1) / 2)
        h->at[i] = h->at[(i - 1) / 2];
    h->at[i] = it;
}

static struct item pop(struct heap *h)
{
    struct item *a = h->at, top = *a;
    *a = a[--h->size];
    for (int i = 0, c; (c = 2 * i + 1) < h->size; i = c) {
        c += c + 1 < h->size && a[c + 1].distance < a[c].distance;
        if (a[i].distance <= a[c].distance) break;
        SWAP(struct item, a[i], a[c]);
    }
    return top;
}

int main(void)
{
    int n = 100, m = 500, *first = malloc(sizeof(int[n]));
    struct edge *edges = malloc(m * sizeof(struct edge));
    struct heap *queue = calloc(1, sizeof *queue);
    long best[n];
    for (int v = 0; v < n; v++) first[v] = -1, best[v] = LONG_MAX;
    for (int e = 0; e < m; e++) {
        int from = rand() % n, to = rand() % n;
        edges[e] = (struct edge){ to, 1 + rand() % 50, first[from] };
        first[from] = e;
    }
    push(queue, (struct item){ best[0] = 0, 0 });
    while (queue->size) {
        struct item u = pop(queue);
        if (u.distance > best[u.vertex]) continue;
        for (int e = first[u.vertex]; ~e; e = edges[e].next) {
            long d = u.distance + edges[e].weight;
            if (d < best[edges[e].to]) push(queue, (struct item){ best[edges[e].to] = d, edges[e].to });
        }
    }
    for (int v = 0; v < n; v += 9) printf("%d: %ld\n", v, best[v]);
    free(queue), free(edges), free(first);
    return 0;
}
