// The recurrence in `total` invites distribution, which must not put one check ahead of the other.
int early[1000], late[1000], rate[1000], cost[1000], total[1000];

int main(void) {
    late[500] = 5000, early[100] = 7000;
    puts("before");
    for (int i = 1; i < 1000; i++) {
        cost[i] = rate[late[i]] * 3 + rate[i] * rate[i];
        total[i] = total[i - 1] + rate[early[i]]; // error: 7000
    }
    printf("%d\n", cost[5] + total[999]);
}
