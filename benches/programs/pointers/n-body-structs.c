// Steps of gravity between all pairs of bodies, which are an array of structs.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef N
#define N 1500
#endif
#ifndef STEPS
#define STEPS 40
#endif

typedef struct {
    double x, y, z, vx, vy, vz, mass;
} Body;

static void step(Body *bodies, int n, double dt) {
    for (int i = 0; i < n; i++) {
        Body *body = &bodies[i];
        double ax = 0, ay = 0, az = 0;
        for (int j = 0; j < n; j++) {
            double dx = bodies[j].x - body->x, dy = bodies[j].y - body->y, dz = bodies[j].z - body->z;
            double squared = dx * dx + dy * dy + dz * dz + 1e-4;
            double pull = bodies[j].mass / (squared * sqrt(squared));
            ax += dx * pull;
            ay += dy * pull;
            az += dz * pull;
        }
        body->vx += dt * ax;
        body->vy += dt * ay;
        body->vz += dt * az;
    }
    for (Body *body = bodies; body < bodies + n; body++) {
        body->x += dt * body->vx;
        body->y += dt * body->vy;
        body->z += dt * body->vz;
    }
}

static double uniform(void) { return rand() / (double)RAND_MAX - 0.5; }

int main(void) {
    Body *bodies = calloc(N, sizeof *bodies);
    for (int i = 0; i < N; i++) {
        bodies[i].x = uniform();
        bodies[i].y = uniform();
        bodies[i].z = uniform();
        bodies[i].mass = (1 + uniform()) / N;
    }
    for (int t = 0; t < STEPS; t++) step(bodies, N, 0.001);
    double check = 0;
    for (int i = 0; i < N; i++) check += bodies[i].x + 2 * bodies[i].y + 3 * bodies[i].z;
    printf("%.17g\n", check);
    free(bodies);
    return 0;
}
