// options: -O1 --disable inline
int size = 100, count = 0;

// ir lacks: sdiv i32 %x, %by
static int agreed(int x, int by) { return x / by; } // applied specialize: passes 8 for `by`

// ir has: sdiv i32 %x, %by
static int disputed(int x, int by) { return x / by; } // no specialize

static int counts_down(int n) { return n ? 1 - counts_down(n - 1) : 0; } // no specialize

// One of its calls becomes a loop.
static int halves(int n, int by) { return n < 2 ? 1 : halves(n / by, by) + halves(n - 1, by); } // applied specialize: passes 2 for `by`

// ir lacks: @size // ir has: @count
int main(void) { // applied specialize: `size` is a constant
    count += getchar();
    return agreed(size, 8) + agreed(count, 8) + disputed(count, 3) + disputed(size, 4) + counts_down(5) + halves(count, 2);
}
