int kind[300], rate[50], cost[300];

int main(void) {
    for (int i = 0; i < 300; i++) kind[i] = i == 211 ? 50 : i == 213 ? -1 : i % 50;
    puts("before");
    for (int i = 0; i < 300; i++)
        cost[i] = 3 * rate[kind[i]] + i; // error: 50
    printf("%d\n", cost[7]);
}
