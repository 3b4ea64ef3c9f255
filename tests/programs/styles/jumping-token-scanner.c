/* Splits a text into tokens with a scanner made of switch and goto. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
enum kind { END, NAME, NUMBER, STRING, SIGN, KEYWORD = 10, BAD };
static const struct { const char *text; int code; } keywords[] = { {"if", 1}, {"while", 2}, {NULL, 0} };
static const char *cursor, *start;

static enum kind next(void)
{
again:
    start = cursor;
    switch (*cursor++) {
    case '\0': cursor--; return END;
    case ' ': case '\t': case '\n': goto again;
    case '"': goto string;
    case '/':
        if (*cursor != '/') return SIGN;
        cursor += strcspn(cursor, "\n");
        goto again;
    case '<': case '>': case '=':
        if (*cursor == '=') cursor++;
        /* fall through */
    case '(': case ')': case ';': case '+': return SIGN;
    default:
        if (isdigit(*start)) goto number;
        if (!isalpha(*start)) goto bad;
    }
    while (isalnum(*cursor)) cursor++;
    for (int k = 0; keywords[k].text; k++)
        if (strlen(keywords[k].text) == (size_t)(cursor - start) && !memcmp(start, keywords[k].text, cursor - start))
            return KEYWORD;
    return NAME;
escape:
    cursor++;
string:
    switch (*cursor++) { case '\\': goto escape; case '"': return STRING; case 0: cursor--; goto bad; }
    goto string;
number:
    cursor += strspn(cursor, "0123456789");
    return NUMBER;
bad:
    return BAD;
}

int main(void)
{
    cursor = "while (x1 <= 42) // note\n if (s == \"a\\\"b\") y = y / 2 + $;";
    for (enum kind k; (k = next()) != END;)
        printf("%2d %.*s\n", k, (int)(cursor - start), start);
    return 0;
}
