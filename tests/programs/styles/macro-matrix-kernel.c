/* A general matrix product, with its arrays declared and allocated through macros. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#define NI 20
#define NJ 25
#define NK 30
#define DATA_TYPE double
#define DATA_PRINTF_MODIFIER "%0.2lf "
#define SCALAR_VAL(x) x##f
#define PADDING 0
#define ARRAY(x) *x
#define ARRAY_2D(var, d1, d2) var[d1 + PADDING][d2 + PADDING]
#define DECLARE_2D(var, type, d1, d2) \
  type ARRAY_2D((*var), d1, d2); \
  var = (type(*)[d1 + PADDING][d2 + PADDING])malloc((d1) * (d2) * sizeof(type));
#define FREE_ARRAY(x) free((void*)x);
#define DUMP_BEGIN(s) fprintf(stdout, "begin dump: %s", #s)

static void init_array(int ni, int nj, int nk, DATA_TYPE *alpha, DATA_TYPE *beta,
    DATA_TYPE ARRAY_2D(C,NI,NJ), DATA_TYPE ARRAY_2D(A,NI,NK), DATA_TYPE ARRAY_2D(B,NK,NJ))
{
  int i, j;
  *alpha = SCALAR_VAL(1.5);
  *beta = 1.2;
  for (i = 0; i < ni; i++) for (j = 0; j < nj; j++) C[i][j] = (DATA_TYPE) ((i*j+1) % ni) / ni;
  for (i = 0; i < ni; i++) for (j = 0; j < nk; j++) A[i][j] = (DATA_TYPE) (i*(j+1) % nk) / nk;
  for (i = 0; i < nk; i++) for (j = 0; j < nj; j++) B[i][j] = (DATA_TYPE) (i*(j+2) % nj) / nj;
}

static void kernel_gemm(int ni, int nj, int nk, DATA_TYPE alpha, DATA_TYPE beta,
    DATA_TYPE ARRAY_2D(C,NI,NJ), DATA_TYPE ARRAY_2D(A,NI,NK), DATA_TYPE ARRAY_2D(B,NK,NJ))
{
  int i, j, k;
#pragma scop
  for (i = 0; i < ni; i++) {
    for (j = 0; j < nj; j++) C[i][j] *= beta;
    for (k = 0; k < nk; k++)
      for (j = 0; j < nj; j++) C[i][j] += alpha * A[i][k] * B[k][j];
  }
#pragma endscop
}

int main(int argc, char** argv)
{
  DATA_TYPE alpha, beta;
  DECLARE_2D(C, DATA_TYPE, NI, NJ);
  DECLARE_2D(A, DATA_TYPE, NI, NK);
  DECLARE_2D(B, DATA_TYPE, NK, NJ);
  init_array(NI, NJ, NK, &alpha, &beta, ARRAY(C), ARRAY(A), ARRAY(B));
  kernel_gemm(NI, NJ, NK, alpha, beta, ARRAY(C), ARRAY(A), ARRAY(B));
  DUMP_BEGIN(C);
  for (int i = 0; i < NI; i++)
    for (int j = 0; j < NJ; j += 5) {
      if (j == 0) fprintf(stdout, "\n");
      fprintf(stdout, DATA_PRINTF_MODIFIER, (*C)[i][j]);
    }
  FREE_ARRAY(C); FREE_ARRAY(A); FREE_ARRAY(B);
  return 0;
}
