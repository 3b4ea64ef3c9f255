// <stdlib.h>, and the arguments of `main`.

T *realloc(T *old, size_t size) {
    T *new = malloc(size);
    if (!new) return NULL;
    const long count = __min(__room(old), __room(new));
    for (long i = 0; i < count; i++) new[i] = old[i];
    free(old);
    return new;
}

long atol(const char *s) {
    long value;
    sscanf(s, "%ld", &value);
    return value;
}

long atoll(const char *s) { return atol(s); }

int atoi(const char *s) { return atol(s); }

double atof(const char *s) {
    double value;
    sscanf(s, "%lf", &value);
    return value;
}

// The end can only be NULL, since a pointer has no address.
double strtod(const char *s, char **end) { return atof(s); }

long strtol(const char *s, char **end, const int base) {
    long value;
    if (base == 10) sscanf(s, "%ld", &value);
    else if (base == 0) sscanf(s, "%li", &value);
    else value = strtoul(s, end, base);
    return value;
}

unsigned long strtoul(const char *s, char **end, const int base) {
    unsigned long value;
    if (base == 10) sscanf(s, "%lu", &value);
    else if (base == 16) sscanf(s, "%lx", &value);
    else if (base == 0) sscanf(s, "%li", &value);
    else {
        while (isspace(*s)) s++;
        int is_negative = *s == '-', digit;
        s += *s == '-' || *s == '+';
        while (isalnum(*s) && (digit = isdigit(*s) ? *s - '0' : tolower(*s) - 'a' + 10) < base)
            value = value * base + digit, s++;
        if (is_negative) value = -value;
    }
    return value;
}

long strtoll(const char *s, char **end, const int base) { return strtol(s, end, base); }

unsigned long strtoull(const char *s, char **end, const int base) { return strtoul(s, end, base); }

int __argument_count(void) {
    int count = 0, at = 0, c;
    while ((c = __argument(at++)) != EOF) count += c == '\0';
    return count;
}

char **__argument_vector(void) {
    char **vector = calloc(__argument_count() + 1, sizeof *vector);
    int count = 0, at = 0;
    while (__argument(at) != EOF) {
        int length = 0, copied = 0;
        while (__argument(at + length++)) {}
        char *word = vector[count++] = malloc(length);
        while (copied < length) word[copied++] = __argument(at++);
    }
    return vector;
}
