// options: --disable strength
// asm has: div
unsigned hundredth(unsigned x) { return x / 100; }
