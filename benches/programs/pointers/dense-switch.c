// A register machine, which spends its time in one dense `switch`.
#include <stdio.h>
#include <stdlib.h>

#ifndef N
#define N 250
#endif
#ifndef ROUNDS
#define ROUNDS 600000
#endif

enum operation { ADD, SUBTRACT, MULTIPLY, XOR, ROTATE, SWAP, NEGATE, INCREMENT, MIX, SHIFT, LOAD, STORE, OPERATIONS };

unsigned char code[N];

int main(void) {
    for (int i = 0; i < N; i++) code[i] = rand() % OPERATIONS;
    unsigned a = 1, b = 2, memory = 3;
    for (int round = 0; round < ROUNDS; round++) {
        for (int at = 0; at < N; at++) {
            switch (code[at]) {
                case ADD: a += b; break;
                case SUBTRACT: b -= a; break;
                case MULTIPLY: a *= b | 1; break;
                case XOR: b ^= a; break;
                case ROTATE: a = a << 5 | a >> 27; break;
                case SWAP: { unsigned kept = a; a = b; b = kept; break; }
                case NEGATE: a = -a; break;
                case INCREMENT: b++; break;
                case MIX: a ^= b >> 3; break;
                case SHIFT: b += a << 2; break;
                case LOAD: a += memory; break;
                case STORE: memory = b + round; break;
            }
        }
    }
    printf("%u %u %u\n", a, b, memory);
    return 0;
}
