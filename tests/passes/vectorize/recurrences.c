#include <stdio.h>

#define N 203

int a[N], b[N];

// ir has: shuffle i32x16
int in_place(int n) {
    int previous = 7;
    for (int i = 0; i < n; i++) { // applied vectorize: `previous` hands its value to the next lane
        int current = a[i];
        a[i] = current - previous;
        previous = current;
    }
    return previous;
}

int two_back(int n) {
    int first = 1, second = 2;
    for (int i = 0; i < n; i++) { // applied vectorize: `second` hands its value to the next lane
        int value = a[i] * 3 % 16;
        b[i] = value + 2 * first - second;
        second = first;
        first = value;
    }
    return first - second;
}

// The new value needs the old one.
int running(int n) {
    int previous = 0;
    for (int i = 0; i < n; i++) { // missed vectorize: flow dependence
        b[i] = previous;
        previous = (previous ^ a[i]) % 64;
    }
    return previous;
}

// So it does here, by way of another variable.
int taking_turns(int n) {
    int x = 1, y = 2;
    for (int i = 0; i < n; i++) { // missed vectorize: flow dependence
        int sum = (x + y + a[i]) % 64;
        x = y;
        y = sum;
    }
    return x;
}

// ir has: i32x4 // ir lacks: i32x8
void four_back(int n) {
    for (int i = 4; i < n; i++) a[i] = a[i - 4] / 2 + b[i]; // applied vectorize: a dependence of distance 4 allows 4 lanes
}

void twelve_back(int n) {
    for (int i = 12; i < n; i++) a[i] = (a[i - 12] ^ b[i]) & 255; // applied vectorize: distance 12 allows 8 lanes, but their loads would straddle
}

void three_back(int n) {
    for (int i = 3; i < n; i++) a[i] = (a[i - 3] ^ b[i]) & 255; // missed vectorize: distance 3 allows 2 lanes, but their loads would straddle
}

int main(void) {
    unsigned hash = 0;
    for (int i = 0; i < N; i++) a[i] = i * i % 47;
    for (int n = N; n >= 0; n -= 29) {
        hash += in_place(n);
        hash += two_back(n);
        four_back(n), twelve_back(n), three_back(n);
        for (int i = 0; i < N; i++) hash = hash * 31 + a[i] + 3 * b[i];
        hash += running(n);
        hash += taking_turns(n);
    }
    printf("%u\n", hash);
}
