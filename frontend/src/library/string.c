// The functions of <string.h> that work on strings.

size_t strnlen(const char *s, const size_t limit) {
    long length, room = __room(s), end = __min(limit, room);
    for (length = 0; length < end; length++) if (s[length] == '\0') break;
    // This read fails for NULL, and says so.
    if (room == 0 && limit > 0) (void)*s;
    __require(length < room | length == limit, s,
              "is not terminated: there is no '\\0' in the rest of its array");
    return length;
}

size_t strlen(const char *s) { return strnlen(s, SIZE_MAX); }

char *strcpy(char *to, const char *from) { return memcpy(to, from, strlen(from) + 1); }

char *strncpy(char *to, const char *from, size_t size) {
    size_t length = strnlen(from, size);
    memcpy(to, from, length);
    memset(to + length, 0, size - length);
    return to;
}

char *strcat(char *to, const char *from) {
    strcpy(to + strlen(to), from);
    return to;
}

char *strncat(char *to, const char *from, size_t limit) {
    size_t start = strlen(to), length = strnlen(from, limit);
    memcpy(to + start, from, length);
    to[start + length] = '\0';
    return to;
}

char *strdup(const char *s) {
    size_t size = strlen(s) + 1;
    char *copy = malloc(size);
    return copy ? memcpy(copy, s, size) : NULL;
}

int strcmp(const unsigned char *first, const unsigned char *second) {
    long i = 0;
    while (first[i] == second[i] && first[i]) i++;
    return first[i] - second[i];
}

int strncmp(const unsigned char *first, const unsigned char *second, size_t limit) {
    long i = 0;
    while (i < limit && first[i] == second[i] && first[i]) i++;
    return i < limit ? first[i] - second[i] : 0;
}

char *strchr(const char *s, char c) {
    while (*s != c) if (*s++ == '\0') return NULL;
    return (char *)s;
}

char *strrchr(const char *s, char c) {
    const char *last = NULL;
    do if (*s == c) last = s;
    while (*s++);
    return (char *)last;
}

char *strstr(const char *s, const char *part) {
    size_t length = strlen(part);
    while (strncmp(s, part, length)) if (*s++ == '\0') return NULL;
    return (char *)s;
}

size_t strspn(const char *s, const char *set) {
    long length = 0;
    while (s[length] && strchr(set, s[length])) length++;
    return length;
}

size_t strcspn(const char *s, const char *set) {
    long length = 0;
    while (!strchr(set, s[length])) length++;
    return length;
}

char *strtok(char *s, const char *separators) {
    static char *rest;
    if (!s) s = rest;
    s += strspn(s, separators);
    rest = s + strcspn(s, separators);
    if (rest == s) return NULL;
    if (*rest) *rest++ = '\0';
    return s;
}

char *memchr(const char *s, char c, size_t size) {
    while (size-- > 0) if (*s++ == c) return (char *)s - 1;
    return NULL;
}
