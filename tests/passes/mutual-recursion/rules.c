// options: -O1
bool is_odd(unsigned n);
bool is_even(unsigned n) { return n == 0 ? true : is_odd(n - 1); } // applied mutual-recursion: cycle
bool is_odd(unsigned n) { return n == 0 ? false : is_even(n - 1); } // applied mutual-recursion: cycle

int pong(int n);
int ping(int n) { return n < 1 ? 0 : pong(n - 1); } // no mutual-recursion
int pong(int n) { return n < 1 ? 0 : 5 - ping(n - 1); } // no mutual-recursion
