// Traces reflecting spheres into text, with vectors passed by value.
#include <math.h>
#include <stdio.h>
#include <stdbool.h>
typedef struct { double x, y, z; } vec3;
typedef struct { vec3 origin, direction; } ray;
typedef struct { vec3 centre; double radius, mirror; } sphere;
#define V(...) ((vec3){__VA_ARGS__})
static const sphere scene[] = {
    {{0, 0, -4}, 1, .3}, {.centre = {1.8, .3, -5}, .radius = 1}, {.centre.y = -101, .radius = 100, .mirror = .5},
};
static inline vec3 add(vec3 a, vec3 b) { return V(a.x + b.x, a.y + b.y, a.z + b.z); }
static inline vec3 mul(vec3 a, double s) { return V(a.x * s, a.y * s, a.z * s); }
static inline vec3 sub(vec3 a, vec3 b) { return add(a, mul(b, -1)); }
static inline double dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline vec3 unit(vec3 a) { return mul(a, 1 / sqrt(dot(a, a))); }

static const sphere *nearest(ray r, double *t) {
    const sphere *best = NULL;
    *t = HUGE_VAL;
    for (const sphere *s = scene; s < scene + sizeof scene / sizeof *scene; s++) {
        vec3 oc = sub(r.origin, s->centre);
        double b = dot(oc, r.direction), d = b * b - dot(oc, oc) + s->radius * s->radius;
        if (d > 0 && (d = -b - sqrt(d)) > 1e-6 && d < *t) *t = d, best = s;
    }
    return best;
}

static double trace(ray r, int depth) {
    double t;
    const sphere *s = nearest(r, &t);
    if (!s) return 0;
    vec3 p = add(r.origin, mul(r.direction, t)), n = unit(sub(p, s->centre)), light = unit(V(-1, 2, 1));
    double c = nearest((ray){p, light}, &t) ? .1 : fmax(.1, dot(n, light));
    n = dot(n, r.direction) < 0 ? n : mul(n, -1);
    return depth ? c * (1 - s->mirror) + s->mirror * trace((ray){p, sub(r.direction, mul(n, 2 * dot(n, r.direction)))}, depth - 1) : c;
}

int main(void) {
    for (int y = 0; y < 14; y++, putchar('\n'))
        for (int x = 0; x < 40; x++)
            putchar(" .:-=+*#%@"[(int)(9 * trace((ray){.direction = unit(V((x - 20) / 30., (7 - y) / 15., -1))}, 2))]);
}
