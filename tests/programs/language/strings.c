// The functions on strings and bytes, and the rarer ones of <math.h>.
#include <ctype.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHOW(format, value) printf("%s = %" #format "\n", #value, value)

struct padded {
    char letter;
    double weight;
    short sizes[3];
};

static int sign(int x) { return (x > 0) - (x < 0); }

int main(void) {
    char text[32] = "loop", copy[8];
    SHOW(s, strcat(text, " nest"));
    SHOW(s, strncat(text, "s and more", 1));
    SHOW(td, strstr(text, "nest") - text);
    SHOW(td, strrchr(text, 'o') - strchr(text, 'o'));
    SHOW(d, strstr(text, "nets") == NULL);
    SHOW(zu, strspn(text, "lo") + 10 * strcspn(text, " "));
    SHOW(.8s, strncpy(copy, text, sizeof copy));
    SHOW(d, sign(strcmp("a\xe9", "az")) + 10 * sign(strncmp("abc", "abd", 2)));
    SHOW(d, snprintf(copy, sizeof copy, "%d-%s", 12345, text));
    SHOW(s, copy);
    SHOW(s, (char *)memmove(text + 1, text, 4));
    SHOW(ld, strtol("-0x1f", NULL, 0) + strtol("z1", NULL, 36) + atoi(" 12x"));
    SHOW(g, atof("2.5e3") + strtod("junk", NULL));
    int count;
    SHOW(d, sscanf("width 80", "%7s %d", copy, &count));
    SHOW(d, count + !!isalpha(copy[0]) + toupper(copy[1]));

    float one = 1;
    unsigned bits;
    memcpy(&bits, &one, sizeof bits);
    SHOW(x, bits);
    struct padded item;
    memset(&item, 1, sizeof item);
    printf("%zu %d %a %d\n", sizeof item, item.letter, item.weight, item.sizes[2]);
    int numbers[3] = {-1, -1, -1};
    memset(numbers, 0, 6);
    SHOW(x, numbers[1]);

    double whole;
    SHOW(g, frexp(48, &count) + modf(-2.25, &whole));
    SHOW(g, ldexp(whole, count) + copysign(1, -0.0) + fdim(5, 3) + remainder(7, 4) + rint(2.5));
    SHOW(.9g, atan2(1, 2) + tanh(0.5) + log10(1000) + cbrt(27) + hypot(3, 4) + erf(1) + tgamma(5));
    srand(7);
    SHOW(d, rand());
}
