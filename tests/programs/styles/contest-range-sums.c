// Answers range additions and range sums with a lazy segment tree.
#include <stdio.h>
#include <string.h>
typedef long long ll;
#define rep(i,a,b) for(int i=(a);i<=(b);++i)
#define ls p<<1
#define rs p<<1|1
enum{N=1005};
struct node{int l,r;ll s,z;}t[N<<2];
int n,m,a[N];
static char buf[1<<12],*p1=buf,*p2=buf;
static inline int gc(){
    if(p1==p2){if(!fgets(buf,sizeof buf,stdin))return EOF;p2=(p1=buf)+strlen(buf);}
    return *p1++;
}
int rd(){int x=0,f=1,c=gc();for(;c<48||c>57;c=gc())if(c=='-')f=-1;for(;c>47&&c<58;c=gc())x=x*10+(c^48);return x*f;}
void app(struct node*o,ll v){o->s+=v*(o->r-o->l+1),o->z+=v;}
void down(int p){if(t[p].z)app(t+(ls),t[p].z),app(t+(rs),t[p].z),t[p].z=0;}
void build(int p,int l,int r){
    t[p]=(struct node){l,r,a[l]};
    if(l==r)return;
    int m=(l+r)>>1;
    build(ls,l,m),build(rs,m+1,r);
    t[p].s=t[ls].s+t[rs].s;
}
void add(int p,int l,int r,ll v){
    if(r<t[p].l||t[p].r<l)return;
    if(l<=t[p].l&&t[p].r<=r)return app(&t[p],v);
    down(p);add(ls,l,r,v);add(rs,l,r,v);
    t[p].s=t[ls].s+t[rs].s;
}
ll ask(int p,int l,int r){
    if(r<t[p].l||t[p].r<l)return 0;
    return l<=t[p].l&&t[p].r<=r?t[p].s:(down(p),ask(ls,l,r)+ask(rs,l,r));
}
int main(){
    for(int T=rd();T--;){
        memset(t,0x3f,sizeof t);
        n=rd(),m=rd();rep(i,1,n)a[i]=rd();
        build(1,1,n);
        while(m--){int o=rd(),l=rd(),r=rd();o&1?add(1,l,r,rd()):(void)printf("%lld%c",ask(1,l,r)," \n"[!m]);}
    }
}
