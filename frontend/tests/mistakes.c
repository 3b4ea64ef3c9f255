// Each case starts at a line of dashes and is compiled alone. `// error: TEXT` and
// `// warning: TEXT` list every diagnostic, on its line; TEXT is part of its message or of a hint.

// ---- a missing semicolon is reported where it is missing, and checking goes on
int main(void) {
    int a = 1 // error: a `;` is missing
    int b = 2;
    printf("%d", a) // error: a `;` is missing

    b = totl; // error: `totl` is not declared
    return b // error: a `;` is missing
}
// ---- at the top level
int n = 3 // error: a `;` is missing
int a[2] = {1, 2} // error: a `;` is missing
int f(int x) // error: a `;` is missing
int g(void) { return 0; }
// ---- at the end of the file
int n // error: a `;` is missing
// ---- brackets
int main(void) {
    int a[3;  // error: a `]` is missing
    if (a[0] > 1 { // error: a `)` is missing
        a[1] = (2 + 3)); // error: unexpected `)`
    }
    printf("%d" a[0]); // error: a `,` is missing
    a[0] = 1 + ; // error: expected an expression, not `;`
    do a[0]++; while (a[0] < 3) // error: a `;` is missing
}
// ---- a missing brace is blamed on the block whose indentation shows it
int main(void) {
    for (int i = 0; i < 3; i++) { // error: never closed
        if (i) {
            putchar(i);
        }
    return 0;
}
// ---- a missing brace before another function
int f(int x) {
    if (x) { // error: never closed
        return 1;
    return 2;
}
int main(void) {
    return f(1);
}
// ---- a brace too many
int main(void) {
    int x = 0;
    }
    x = 1; // error: outside any function
    printf("%d", x);
    return 0;
}
// ---- commas in a for
int main(void) {
    for (int i = 0, i < 3, i++) // error: two `;`
        putchar(i);
}
// ---- else without if
int main(void) {
    if (1); putchar(1);
    else putchar(2); // error: stray `;`
}
// ---- misspelt keywords
int main(void) {
    itn x = 1; // error: did you mean `int`?
    retrun 0; // error: did you mean `return`?
}
// ---- a misspelt loop
int main(void) {
    int x = 0;
    whlie (x < 3) { // error: `whlie` is not a keyword; did you mean `while`?
        x++;
    }
    fro (int i = 0; i < 3; i++) x++; // error: did you mean `for`?
    If (x) { x = 1; } // error: did you mean `if`?
    elif (x > 1) { x = 2; } // error: write `else if`
}
// ---- a function inside another
int main(void) {
    int f(int x) { return x; } // error: inside another
}
// ---- no result type
main() { return 0; } // error: int main(void)
// ---- a parameter without a type
int add(int a, b) { return a + b; } // error: type
// ---- a semicolon after a function's heading
int f(void);
{ return 1; } // error: delete the `;`
// ---- a keyword as a name
int main(void) { int double = 2; } // error: keyword cannot be used as a name
// ---- a nest with no function
for (i = 0; i < n; i++) // error: `--snippet`
    a[i] = 0;
// ---- a statement with no function
int a[4];
a[0] = 1; // error: `--snippet`
// ---- a name that C++'s library has and C's has not
int f(int gcd) { return std::gcd(4, 6); } // error: `std::gcd` is not supported
// ---- an attribute that has a meaning
int lanes __attribute__((aligned(16), __vector_size__(16))); // error: `vector_size` is not supported
// ---- an attribute without its end
__attribute__((noinline) int f(void) { return 1; } // error: never closed
// ---- a swap of two types
void f(int a, long b) { std::swap(a, b); } // error: one type
// ---- C++
using namespace boost; // error: this is C++
int main(void) { return 0; }
// ---- streams
int main(void) { std::cout << 1; } // error: C++
// ---- misspelt names, each reported once
int total;
int main(void) {
    totl = 1; // error: did you mean `total`?
    totl = 2;
    prinft("x"); // error: did you mean `printf`?
    for (int i = 0; i < 3; i++) {}
    return i; // error: `i` is not declared
}
// ---- functions
int later(int);
int never(void);
int main(double argc) { return 0; } // error: `main`
int f(void) {
    never(); // error: never defined
    below(); // error: used before it is declared
    later(1, 2); // error: takes 1 argument, not 2
    sqrt(); // error: takes 1 argument, not 0
    return; // error: must return a value
}
int later(long x) { return 0; } // error: parameter 1 differs
void below(void) { return 1; } // error: cannot return a value
void below(void) {} // error: defined twice
int g(void) { return below() + 1; } // error: has no value
int h(void) { return f + 1; } // error: can only be called
// ---- a faulty heading silences the calls
int **find(int a[]) { return 0; } // error: pointers to pointers
int other(void) { return 1; }
int main(void) { int a[1]; find(a); return other(); }
// ---- a tag without its keyword, as C++ allows
struct point { int x, y; };
point origin; // error: write `struct point`
// ---- the same for a pointer, which reads as a product
struct point { int x, y; };
int f(int q) { point *q; return 0; } // error: write `struct point`
// ---- the end of a number
long parse(char *text) { char *end; return strtol(text, &end, 10); } // error: `NULL` for the end
// ---- a union
union number { int i; }; // error: `union` is not supported
// ---- operators on types
int alignment = _Alignof(int); // error: so use `sizeof`
int kind = _Generic(1, int: 1); // error: a function for each type
// ---- what else the language leaves out
struct flags { int is_set : 1; }; // error: bit fields
struct shape { struct { int x, y; }; int size; }; // error: members without a name
struct buffer { int length; char bytes[]; }; // error: flexible array members
struct node { int value; struct node *next; }; // error: pointers in arrays and structs
struct vector { int size, *data; }; // error: in a variable beside the `struct`
void arrange(int (*less)(int, int)); // error: pointers to functions
typedef int (*order)(int, int); // error: pointers to functions
void rows(double **m); // error: double (*a)[n]
int *table[4]; // error: pointers in arrays and structs
void any(void *p); // error: `void *` is not supported
int sum(int n, ...); // error: variable number of arguments
int main(void) {
    long double d; // error: `long double`
    FILE *file = fopen("a", "r"); // error: there are no files
    qsort(0, 0, 0, 0); // error: pointer to a function
    getopt(0, 0, "v"); // error: loop over `argv`
    strcasecmp("a", "A"); // error: through `tolower`
    strpbrk("a b", " "); // error: use `strcspn`
    return errno; // error: test what the function returns
}
// ---- pointers
int f(int *v, const int *fixed, double *d) {
    int x, *p = &x;
    int &r = x; // error: can only be a parameter
    p = (int *)d; // error: cast
    p = d; // error: holds `double`
    p = 1; // error: pointer is needed
    p = fixed; // error: `const`
    *fixed = 1; // error: `const`
    x = p + v; // error: a single value
    x = p - d; // error: `double`
    x = *x; // error: not an array or a pointer
    x = malloc(4); // error: this is a pointer
    return v; // error: `v[i]` or `*v`
}
// ---- tables of strings
const char *names[2] = {"one", "two"};
void f(void) {
    char own[4];
    const char *kept = names[0], *either = own[0] ? "three" : own;
    names[0] = own; // error: except to literals
    names[1] = kept;
    names[1] = either; // error: except to literals
}
// ---- a struct without its semicolon
struct pair { int x, y; } // error: a `;` is missing
int main(void) { return 0; }
// ---- static assertions
enum { COUNT = 4 };
_Static_assert(COUNT == 4, "four");
void f(int n) {
    static_assert(sizeof(long) == COUNT, "four " "bytes"); // error: is false
    _Static_assert(n, "n"); // error: constant
}
// ---- a misspelt default
void f(int x) { switch (x) { case 1: again: break; defualt: x++; } } // warning: did you mean `default`?
// ---- structs
struct point { int x, y; };
struct point { int z; }; // error: defined twice
struct twice { int x, x; }; // error: the member `x`
struct other { int x, y; } other;
int f(struct point p, struct point *q) {
    struct unknown u; // error: not known here
    p.z = 1; // error: no member
    q.x = 1; // error: `->`
    p->x = 1; // error: `.`
    p = other; // error: `struct other`
    struct point r = {.w = 1}; // error: no member
    return p; // error: members
}
// ---- switches and labels
void f(int x, double d) {
    switch (x) {
        case 1: case 1: break; // error: already
        case x: break; // error: constant
        default: default: continue; // error: already // error: not inside a loop
    }
    switch (d) {} // error: must be an integer
    case 2: x++; // error: not inside a `switch`
    again: again: x++; // error: defined twice
    goto away; // error: no label `away`
}
// ---- a definition that is promised, and another that is repeated
extern int missing; // error: never defined
int twice = 1;
int twice = 2; // error: twice
int tentative, tentative, tentative = 3;
int f(void) { return missing; }
// ---- formats
int main(void) {
    int i; long l; double d; float f; bool b; char s[9];
    printf("%d", d); // error: `%f` is the conversion for `double`
    printf("%d", l); // error: `%ld` is the conversion
    printf("%lf %ld", f, i); // error: `%ld` does not fit
    printf("%d %d", i); // error: needs 2 arguments, but has 1
    printf("%d", i, i); // error: needs 1 argument, but has 2
    printf("100%"); // error: `%%`
    printf("%p", i); // error: `%p` is not a conversion
    printf(i); // error: must be a string literal
    printf("%s", i); // error: `%d` is the conversion
    scanf("%d", i); // error: put `&` before it
    scanf("%f", &d); // error: `%lf` is the conversion
    scanf("%d", &b); // error: read an `int`
    scanf("%s", &d); // error: `%s` does not fit
    scanf("%8s %[a-z]", s, s);
    scanf("%*[^]"); // error: needs a `]`
    scanf("%2c", s); // error: takes no width
    scanf("%n", &l); // error: `%n` does not fit
    printf("%n", &i); // error: `%n` is not a conversion
    printf("%u %hhd %c %*d %zu %5.2f", i, i, b, i, i, sizeof i, f);
}
// ---- arrays
const int table[2] = {1, 2};
int n = 3, flexible[n]; // error: must be a constant
int copy = n; // error: must be a constant
int huge[1 << 30][1 << 30]; // error: larger than the limit
void write(int v[]) {}
void rows(int m[][8]) {}
void swap(int &x) {}
int main(void) {
    int a[2][3], x; double d[2];
    int b[2] = {1, 2, 3}; // error: room for 2
    int c[2][2] = {{1, 2, 3}}; // error: room for 2
    int e[n] = {1}; // error: run-time extent
    int g[]; // error: needs an extent
    int h[-1]; // error: negative
    int k[2] = 0; // error: must be a list
    a[0] = 1; // error: as a whole
    a[0][1][2] = 1; // error: too many subscripts
    a[0][1.0] = 1; // error: must be an integer
    x[0] = 1; // error: not an array or a pointer
    write(table); // error: parameter that is `const`
    write(d); // error: holds `double`
    write(x); // error: put `&` before it
    rows(a); // error: `int[][3]`, but `int[][8]` is needed
    swap(1); // error: must be a variable
    table[0] = 1; // error: is `const`
}
// ---- scalars
int main(void) {
    int x; double d;
    int x; // error: declared twice
    void v; // error: only a function
    unsigned float u; // error: not a type
    constexpr int c = x; // error: must be a constant
    x = d % 2; // error: fmod
    x = 1 << d; // error: works on integers
    if (x + 1 = 2) break; // error: `==` // error: not inside a loop
    x = 09; // error: octal
    x = 1x; // error: not a valid number
    x = 99999999999999999999; // error: 64 bits
    x = 'ab'; // error: double quotes
    x = '\q'; // error: not an escape
    d = 1.0L; // error: `long double`
    x = x(2); // error: not a function
    [[likely(x)]]; // error: attribute `likely`
}
// ---- characters from slides
int main(void) {
    int x = 1； // error: type `;` instead
    printf(“hello，世界！”); // error: type `"` instead
    x = x − 1; // error: type `-` instead
    if （x) x = ‘a’; // error: full-width parenthesis // error: type `'` instead
    x = 2; // error: non-breaking space
    puts("中文，fine"); // 注释，fine
    puts("open); // error: not closed
}
// ---- a comment that is never closed
int x; /* // error: never closed
// ---- a comment that swallows a line
int x; // warning: ends in a backslash \
int x;
// ---- directives
#include "mine.h" // error: cannot find the header
#inclde <stdio.h> // error: did you mean `include`?
#define NAME(x) #y // error: `#`
#define GLUE(x) x ## // error: `##`
#define TWICE(x, x) x // error: two parameters
#define N 1
#define N 2 // warning: redefined
#if 1 / 0 // error: division by zero
#elif
#endif
#if N + // error: integer expression
#else
#endif
#endif // error: has no `#if`
#pragma loupec fp(reasociate) // error: did you mean `reassociate`?
#pragma loupec unroll // error: not a pragma
#pragma omp parallel for
#error no good // error: #error no good
#if 0 // error: has no `#endif`
it's not ＠ C
// ---- `defined` without a name
#if defined // error: needs the name of a macro
#elif 1
#endif
#if defined(N // error: needs the name of a macro
#endif
// ---- a suffix for what is not a literal
long f(int n) { return INT64_C(n); } // error: needs an integer literal
// ---- a suffix without its parenthesis
long n = INT64_C(1; // error: and a `)`
// ---- sizes of types
int open = sizeof(int[]); // error: needs an extent
int huge = sizeof(int[1 << 30][1 << 30]); // error: larger than the limit
int varying = sizeof(int[getchar()]); // error: must be a constant
// ---- calls of macros
#define ADD(a, b) a + b
int x = ADD(1); // error: takes 2 arguments, not 1
// ---- a mistake in an argument that is used twice
#define SQUARE(x) ((x) * (x))
int y = SQUARE(1 % 2.0); // error: works on integers
// ---- a semicolon in a macro
#define N 10;
int a[N]; // error: takes no `=` and no `;`
void f(void) { for (int i = 0; i < N; i++) {} } // error: takes no `=` and no `;`
// ---- an equals sign in a macro
#define N = 10
int a[N]; // error: takes no `=` and no `;`
// ---- a directive without its hash
include <stdio.h> // error: a `#` is missing
// ---- habits from other languages
int f(int x) {
    if (x and x) return 1; // error: write `&&`
    x = 2;
}
// ---- a cast to an array
int f(int x) { return (int[3])x; } // error: `int[3]` is needed
// ---- a power
double f(double x) { return tan(x) + 2 ** 3; } // error: use `pow(x, y)`
// ---- a pragma in the wrong place
int main(void) {
    int x;
    #pragma loupec fp(strict) // error: first thing in a block
    return x;
}
// ---- a detour through double
#define PI 3.14159
float f(float x, double d, int i) {
    float y = x * 3.14159; // warning: `3.14159f`
    y *= 0.1; // warning: `0.1f`
    y = 2 * PI * x; // warning: `3.14159f`
    y = x * 3.14159f;
    y = x * 2;
    y = d * 3.14159;
    y = i * 0.1;
    y = (double)x * 0.1;
    d = x * 3.14159;
    return x / 3.0 + y; // warning: `3.0f`
}
// ---- truncated prices
long f(double price, int i) {
    int cents = (int)(price * 100); // warning: 0.29 becomes 28, not 29
    cents = price / 0.01; // warning: llround
    cents = (int)(price * 100 + 0.5);
    cents = (int)(price * 128);
    cents = i * 100;
    return llround(price * 100);
}
// ---- sums in shifts
int f(int x) {
    x = x << 1 + 2; // warning: shifts by 3
    x = x - 1 >> 1; // warning: `-` binds tighter than `>>`
    return (x << 1) + 2 + (x << (1 + 2));
}
// ---- the size of a parameter
int length(int a[8]) { return sizeof a / sizeof a[0]; } // warning: size of a pointer
// ---- slips around a format
int main(void) {
    int x, count;
    scanf("%d" &x); // error: is a `,` missing
    printf("100%\n"); // error: `%%` is a percent sign
    cout = 1; // error: did you mean `count`?
    x = drand48(); // error: use `rand`
}
// ---- a full stop for a comma
int main(void) { printf("%d". 1); } // error: separated by `,`
// ---- a macro that declares, as the body of an `if`
#define SWAP(a, b) int t = a; a = b; b = t
void f(int x, int y) { if (x) SWAP(x, y); } // error: put braces around
// ---- a space before a macro's parameters
#define SQUARE (x) ((x) * (x)) // warning: delete the space
// ---- a semicolon after a header
#include <stdio.h>; // error: does not end in `;`
