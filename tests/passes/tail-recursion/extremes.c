// options: -O1
#include <stdio.h>

int greatest(int n) {
    if (n == 0) return 0;
    int rest = greatest(n - 1), own = n % 1000; // applied tail-recursion: accumulator
    return rest > own ? rest : own;
}

int narrowed(long n) { return n == 0 ? 0 : (int)(n + narrowed(n - 1)); } // applied tail-recursion: `+`

int endless(int n) { return n * endless(n - 1); } // missed tail-recursion: no base case

int odd(int n);
int even(int n) { return n == 0 || odd(n - 1); } // missed mutual-recursion: no tail call
int odd(int n) { return n != 0 && even(n - 1); }

int main(void) { printf("%d %d %d\n", greatest(1500), narrowed(1500), even(9)); }
