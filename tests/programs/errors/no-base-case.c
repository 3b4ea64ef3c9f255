int factorial(int n) { return n * factorial(n - 1); } // error: stack is exhausted

int main(void) { return factorial(5); }
