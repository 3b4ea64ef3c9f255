/* Times four streaming kernels, with the timings on standard error. */
# include <stdio.h>
# include <math.h>
# include <float.h>
# include <sys/time.h>
#ifndef ARRAY_SIZE
#   define ARRAY_SIZE 10000
#endif
#define NTIMES 5
# define HLINE "----------------------------------------\n"
# define MIN(x,y) ((x)<(y)?(x):(y))
static double a[ARRAY_SIZE], b[ARRAY_SIZE], c[ARRAY_SIZE];
static double mintime[4] = {FLT_MAX,FLT_MAX,FLT_MAX,FLT_MAX};
static char *label[4] = {"Copy:  ", "Scale: ", "Add:   ", "Triad: "};
static double bytes[4] = {2 * sizeof(double) * ARRAY_SIZE, 2 * sizeof(double) * ARRAY_SIZE,
    3 * sizeof(double) * ARRAY_SIZE, 3 * sizeof(double) * ARRAY_SIZE};
extern double mysecond();
#define TIMED(n, body) times[n][k] = mysecond(); \
    for (j=0; j<ARRAY_SIZE; j++) body; times[n][k] = mysecond() - times[n][k]

int
main()
    {
    ssize_t j;
    int k;
    double scalar = 3.0, times[4][NTIMES];
    printf(HLINE);
    printf("Array size = %llu (elements)\n", (unsigned long long) ARRAY_SIZE);
#pragma omp parallel for
    for (j=0; j<ARRAY_SIZE; j++) { a[j] = 1.0; b[j] = 2.0; c[j] = 0.0; }
    for (k=0; k<NTIMES; k++) {
        TIMED(0, c[j] = a[j]);
        TIMED(1, b[j] = scalar*c[j]);
        TIMED(2, c[j] = a[j]+b[j]);
        TIMED(3, a[j] = b[j]+scalar*c[j]);
    }
    for (k=1; k<NTIMES; k++)
        for (j=0; j<4; j++) mintime[j] = MIN(mintime[j], times[j][k]);
    for (j=0; j<4; j++)
        fprintf(stderr, "%s%12.1f\n", label[j], 1.0E-06 * bytes[j]/mintime[j]);
    printf("%f %f %f\n" HLINE, a[1], b[1], c[1]);
    return 0;
}

double mysecond()
{
        struct timeval tp;
        struct timezone tzp;
        gettimeofday(&tp,&tzp);
        return ( (double) tp.tv_sec + (double) tp.tv_usec * 1.e-6 );
}
