// Each function of the library, and the forms of a format.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

double sqrt(double);
int putchar(int c);

static int shadowed(int abs) {
    int exp = 2, log[1] = {3};
    return abs + exp + log[0];
}

int main(void) {
    for (double x = -1.5; x < 3; x += 2) {
        float f = x;
        printf("%g %g %g %g %g %g %lld\n", fabs(x), floor(x), ceil(x), trunc(x), round(x), fmod(x, 2), llround(x));
        printf("%g %g %g %g %g %g %lld\n", fabsf(f), floorf(f), ceilf(f), truncf(f), roundf(f), fmodf(f, 2), llroundf(f));
        printf("%a %a %g %g %g %g\n", sqrt(x + 2), fma(x, 0.1, 1), fmin(x, 1), fmax(x, 1), fmin(x, NAN), fmax(NAN, x));
        printf("%a %a %g %g\n", sqrtf(f + 2), fmaf(f, 0.1f, 1), fminf(f, 1), fmaxf(f, 1));
        printf("%.12g %.12g %.12g %.12g %.12g\n", exp(x), log(x + 2), pow(2, x), sin(x), cos(x));
        printf("%.5g %.5g %.5g %.5g %.5g\n", expf(f), logf(f + 2), powf(2, f), sinf(f), cosf(f));
    }
    printf("%d %ld %lld %d\n", abs(-3), labs(-4000000000), llabs(5), shadowed(-1));

    printf("[%5d|%-5d|%05d|%+d|% d|%.3d|%*d|%-*.*d]\n", 42, 42, -42, 42, 42, 42, 4, 42, 6, 3, 42);
    printf("[%i|%u|%o|%#o|%x|%#X|%hhd|%hu|%llx|%zu]\n", -1, -1, 8, 8, 255, 255, 300, -1, -1ull, sizeof(short));
    printf("[%f|%8.2f|%-8.0f|%#.0f|%e|%.2E|%g|%G|%#g|%lf]\n", 1.5, 1.005, 2.5, 3., 1e10, 1e-5, 1e5, 1e-10, 1., -0.);
    printf("[%a|%.1A|%f|%5F]\n", 0.1, 255., -INFINITY, INFINITY);
    printf("[%" PRId64 "|%08" PRIx32 "]\n", INT64_MIN, (uint32_t)255);
    int written = printf("[%c|%3c|%s|%6s|%-6.2s|%%]\n", 'a', 98, "text", "text", "text");
    int put = putchar(256 + 'x');
    printf(" %d %d %d\n", written, put, puts("line") >= 0);
}
