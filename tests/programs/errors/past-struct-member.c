// Pushes past the end of a struct's array member, onto the member after it.
#include <stdio.h>

struct stack {
    int items[4];
    int count;
    int limit;
};

void push(struct stack *s, int value) {
    int at = s->count++;
    s->items[at] = value; // error: subscript 4
}

int main(void) {
    struct stack s = {.limit = 4};
    for (int i = 0; i < s.limit; i++) push(&s, i);
    printf("bef%s\n", "ore");
    push(&s, 2);
    printf("%d\n", s.count);
    return 0;
}
