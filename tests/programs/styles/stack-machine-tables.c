/* Lists and runs a stack machine whose tables come from X-macros in a header. */
#include <stdio.h>
#define STRING_(x) #x
#define STRING(x) STRING_(x)
#define LOG(format, ...) printf("[%s] " format "\n", __func__, ##__VA_ARGS__)
#define BINARY(op) top--; top[-1] = top[-1] op top[0]
#define DEPTH 16

typedef enum {
#define X(name, operands, action) OP_##name,
#include "stack-machine-opcodes.h"
    OP_COUNT
} Opcode;

static const struct Info { const char *name; int operands; } info[OP_COUNT] = {
#define X(name, operands, action) [OP_##name] = { #name, operands },
#include "stack-machine-opcodes.h"
};

static void run(const int *code)
{
    long stack[DEPTH], *top = stack;
    const int *pc = code;
    for (;;) switch ((Opcode)*pc++) {
#define X(name, operands, action) case OP_##name: action; break;
#include "stack-machine-opcodes.h"
    default: LOG("bad opcode"); return;
    }
halt:
    LOG("halted at depth %d of " STRING(DEPTH), (int)(top - stack));
}

int main(void)
{
    const int code[] = { OP_PUSH, 1, OP_PUSH, 12, OP_SWAP, OP_OVER, OP_MUL, OP_SWAP,
                         OP_PUSH, 1, OP_SUB, OP_DUP, OP_JNZ, 4, OP_PRINT, OP_HALT };
    for (size_t at = 0; at < sizeof code / sizeof(int); at += 1 + info[code[at]].operands) {
        const struct Info *i = &info[code[at]];
        printf(i->operands ? "%02zu %s ...\n" : "%02zu %s\n", at, i->name);
    }
    run(code);
    return 0;
}
