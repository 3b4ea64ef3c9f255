// Copies a word into an array that has no room for its terminator.
#include <stdio.h>
#include <string.h>

void show(const char *word) {
    char copy[5];
    strcpy(copy, word); // error: element 5
    printf("%s\n", copy);
}

int main(void) {
    show("loop");
    printf("bef%s\n", "ore");
    show("loops");
    return 0;
}
