// What C leaves undefined, and this language does not. The output follows docs/language.md.
static int say(int x) { printf("<%d>", x); return x; }
static int ends(int v[]) { return v[-4] * 10 + v[1]; }
static int third(int rows[][2]) { return rows[2][1]; }

int main(void) {
    int least = INT_MIN, minus_one = -1, count = 33;
    printf("%d %d %d %ld\n", least / minus_one, least % minus_one, 1 << count, 1L << (count + 32));

    double huge = 1e30, not_a_number = NAN;
    printf("%d %d %u %d %d\n", (int)huge, (int)-huge, (unsigned)-huge, (char)huge, (int)not_a_number);

    int a[3] = {0}, i = 0;
    a[say(1)] = say(2) + say(3);
    a[i++] = i++;
    i += (i = 10);
    printf(" %d %d %d %d\n", a[0], i, i++, i);

    for (int round = 0; round < 2; round++) {
        int fresh, row[2], varying[round + 1], itself = itself + 1;
        printf("%d %d %d %d\n", fresh++, row[1]++, varying[0]++, itself);
    }

    int matrix[2][3] = {1, 2, 3, 4, 5, 6}, columns = 3, shaped[2][columns];
    shaped[1][2] = 9;
    printf("%d %d\n", ends(&matrix[1][1]), third(shaped));
}
