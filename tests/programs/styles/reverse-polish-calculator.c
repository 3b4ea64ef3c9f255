/* A reverse Polish calculator with pushed-back input, in the old terse manner. */
#include <stdio.h>
#include <stdlib.h>
#include <ctype.h>
#define MAXOP 100
#define NUMBER '0'
int getop(char []);
void push(double);
double pop(void);

int main()
{
    int type;
    double op2;
    char s[MAXOP];

    while ((type = getop(s)) != EOF)
        switch (type) {
        case NUMBER: push(atof(s)); break;
        case '+': push(pop() + pop()); break;
        case '*': push(pop() * pop()); break;
        case '-': op2 = pop(); push(pop() - op2); break;
        case '/':
            if ((op2 = pop()) != 0.0) push(pop() / op2);
            else printf("error: zero divisor\n");
            break;
        case '\n': printf("\t%.8g\n", pop()); break;
        default: printf("error: unknown command %s\n", s); break;
        }
    return 0;
}

static double val[100], *sp = val;
void push(double f) { if (sp < val + 100) *sp++ = f; }
double pop(void) { return sp > val ? *--sp : 0.0; }

int getop(char *s)
{
    register int c;
    int getch(void);
    void ungetch(int);

    while ((*s = c = getch()) == ' ' || c == '\t')
        ;
    s[1] = '\0';
    if (!isdigit(c) && c != '.')
        return c;
    while (isdigit(*++s = c = getch()) || c == '.')
        ;
    *s = '\0';
    if (c != EOF)
        ungetch(c);
    return NUMBER;
}

char buf[100];
int bufp = 0;
int getch(void) { return (bufp > 0) ? buf[--bufp] : getchar(); }
void ungetch(int c) { buf[bufp++] = c; }
