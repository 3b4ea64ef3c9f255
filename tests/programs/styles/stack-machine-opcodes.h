/* The opcodes of the stack machine, to be included once for each meaning of X. */
X(PUSH, 1, *top++ = *pc++)
X(DUP, 0, top[0] = top[-1]; top++)
X(SWAP, 0, { long t = top[-1]; top[-1] = top[-2]; top[-2] = t; })
X(OVER, 0, *top = top[-2]; ++top)
X(MUL, 0, BINARY(*))
X(SUB, 0, BINARY(-))
X(JNZ, 1, pc = *--top ? code + *pc : pc + 1)
X(PRINT, 0, LOG("top = %ld", top[-2]))
X(HALT, 0, goto halt)
#undef X
