// <stdio.h>, on the three standard streams.

int fputs(const char *s, FILE *const stream) { return fprintf(stream, "%s", s) < 0 ? EOF : 1; }

int fputc(int c, FILE *const stream) {
    if (stream == stdout) return putchar(c);
    else return fprintf(stream, "%c", c) < 0 ? EOF : (unsigned char)c;
}

int putc(int c, FILE *const stream) { return fputc(c, stream); }

int fgetc(FILE *const stream) {
    if (stream == stdin) return getchar();
    else return EOF;
}

int getc(FILE *const stream) { return fgetc(stream); }

char *fgets(char *line, int size, FILE *const stream) {
    int length = 0, c = 0;
    while (length < size - 1 && c != '\n' && (c = fgetc(stream)) != EOF) line[length++] = c;
    if (size <= 0 || length == 0 && c == EOF) return NULL;
    line[length] = '\0';
    return line;
}

int fflush(T stream) {
    __flush();
    return 0;
}

// Only a lack of memory makes a function of the library fail.
void perror(const char *s) { fprintf(stderr, "%s: Cannot allocate memory\n", s); }
