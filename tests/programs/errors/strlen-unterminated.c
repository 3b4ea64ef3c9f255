// Takes the length of an array of letters that has no terminator.
#include <stdio.h>
#include <string.h>

int main(void) {
    char letters[6];
    for (int i = 0; i < 6; i++) letters[i] = 'a' + i;
    printf("bef%s\n", "ore");
    printf("%zu\n", strlen(letters)); // error: not terminated
    return 0;
}
