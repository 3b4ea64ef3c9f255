// options: -O1
int fill(int n);
int count(int n) { return n < 1 ? 0 : fill(n - 1); } // applied mutual-recursion: cycle
int fill(int n) { int a[100]; return count(n + a[n % 100]); } // applied mutual-recursion: cycle

int refill(int n);
int descend(int n) { // missed mutual-recursion: a recursion would remain, with 400 bytes
    return n < 1 ? 0 : n == 5 ? refill(n - 1) : 1 - descend(n - 1);
}
int refill(int n) { int a[100]; return descend(n + a[n]); } // no mutual-recursion

int vast(int n);
int slight(int n) { return n < 1 ? 0 : vast(n - 1); } // missed mutual-recursion: each would need
int vast(int n) { int a[1000000]; return slight(n + a[n]); } // no mutual-recursion
