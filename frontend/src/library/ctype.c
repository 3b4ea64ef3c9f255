// <ctype.h>, in the "C" locale.

int isdigit(int c) { return c - '0' < 10u; }

int islower(int c) { return c - 'a' < 26u; }

int isupper(int c) { return c - 'A' < 26u; }

int isalpha(int c) { return islower(c | 'a' - 'A'); }

int isalnum(int c) { return isalpha(c) | isdigit(c); }

int isxdigit(int c) { return isdigit(c) | (c | 'a' - 'A') - 'a' < 6u; }

int isblank(int c) { return c == ' ' | c == '\t'; }

int isspace(int c) { return c == ' ' | c - '\t' < 5u; }

int iscntrl(int c) { return c < 32u | c == 127; }

int isprint(int c) { return c - ' ' < 95u; }

int isgraph(int c) { return c - '!' < 94u; }

int ispunct(int c) { return isgraph(c) & !isalnum(c); }

int isascii(int c) { return c < 128u; }

int tolower(int c) { return isupper(c) ? c - 'A' + 'a' : c; }

int toupper(int c) { return islower(c) ? c - 'a' + 'A' : c; }
