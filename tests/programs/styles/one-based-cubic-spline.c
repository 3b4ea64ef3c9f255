/* Interpolates a sine with a cubic spline, on vectors whose subscripts start at one. */
#include <stdio.h>
#include <stdlib.h>
#include <math.h>
#define NR_END 1
static float sqrarg;
#define SQR(a) ((sqrarg=(a)) == 0.0 ? 0.0 : sqrarg*sqrarg)
void fatal(char error_text[])
{
	fprintf(stderr,"%s\n",error_text);
	exit(1);
}
float *vector(long nl, long nh)
{
	float *v;
	v=(float *)malloc((size_t) ((nh-nl+1+NR_END)*sizeof(float)));
	if (!v) fatal("allocation failure in vector()");
	return v-nl+NR_END;
}
void free_vector(float *v, long nl, long nh)
{
	free(v+nl-NR_END);
}
void curvatures(float x[], float y[], int n, float y2[])
{
	int i;
	float p,s,*u=vector(1,n-1);
	y2[1]=u[1]=y2[n]=0.0;
	for (i=2;i<n;i++) {
		s=(x[i]-x[i-1])/(x[i+1]-x[i-1]);
		y2[i]=(s-1.0)/(p=s*y2[i-1]+2.0);
		u[i]=(y[i+1]-y[i])/(x[i+1]-x[i])-(y[i]-y[i-1])/(x[i]-x[i-1]);
		u[i]=(6.0*u[i]/(x[i+1]-x[i-1])-s*u[i-1])/p;
	}
	for (i=n-1;i>=1;i--) y2[i]=y2[i]*y2[i+1]+u[i];
	free_vector(u,1,n-1);
}
int main(void)
{
	int i,n=12;
	float a=0.5,*x=vector(1,n),*y=vector(1,n),*y2=vector(1,n);
	for (i=1;i<=n;i++) y[i]=sin(x[i]=i*M_PI/n);
	curvatures(x,y,n,y2);
	for (i=1;i<n;i++)
		printf("%3d %12.6f\n",i,a*(y[i]+y[i+1])+(a*a*a-a)*(y2[i]+y2[i+1])*SQR(x[i+1]-x[i])/6.0);
	free_vector(y2,1,n); free_vector(y,1,n); free_vector(x,1,n);
	return 0;
}
