/* Tabulates powers, with options from the command line that have defaults. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct options { int count; double base; char title[24]; _Bool verbose; };
static const struct options defaults = { .count = 6, .base = 1.5, .title = "powers" };
static const char *program;

static void usage(int status)
{
	fprintf(status ? stderr : stdout, "usage: %s [-v] [-n count] [--base=x] [title]\n", program);
	exit(status);
}

static struct options parse(int argc, char **argv)
{
	struct options o = defaults;

	while (--argc > 0 && (*++argv)[0] == '-') {
		if (strncmp(*argv, "--base=", 7) == 0) {
			o.base = atof(*argv + 7);
			continue;
		}
		switch (argv[0][1]) {
		case 'v': o.verbose = 1; break;
		case 'n':
			if (--argc == 0) usage(2);
			o.count = atoi(*++argv);
			break;
		case 'h': usage(0);
		default: usage(2);
		}
	}
	if (argc > 0) snprintf(o.title, sizeof o.title, "%s", *argv);
	return o;
}

int main(int argc, char *argv[])
{
	program = strrchr(argv[0], '/') ? strrchr(argv[0], '/') + 1 : argv[0];
	struct options o = parse(argc, argv);
	double x = 1;

	puts(o.title);
	for (int i = 0; i < o.count; i++, x *= o.base)
		printf("%s%*g\n", o.verbose ? "value " : "", 10, x);
	return 0;
}
