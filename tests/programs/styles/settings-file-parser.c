/* Parses sections, keys and comma-separated values from a settings file. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *trim(char *s)
{
	char *end;

	while (isspace((unsigned char)*s))
		s++;
	for (end = s + strlen(s); end > s && isspace((unsigned char)end[-1]); )
		*--end = '\0';
	return s;
}

int main(void)
{
	char line[256], section[32] = "global", key[32], value[128], full[80];
	int number = 0;

	while (fgets(line, sizeof line, stdin) != NULL) {
		char *text, *item;

		number++;
		line[strcspn(line, "#\r\n")] = 0;
		if (!*(text = trim(line)))
			continue;
		if (sscanf(text, "[%31[^]]]", section) == 1)
			continue;
		if (sscanf(text, "%31[^= ] = %127[^\n]", key, value) != 2) {
			printf("line %d: cannot read \"%.*s\"\n", number, 10, text);
			continue;
		}
		snprintf(full, sizeof full, "%s.%s", section, key);
		for (item = strtok(value, ","); item; item = strtok(NULL, ","))
			printf("%-16s %s (%ld)\n", full, trim(item), strtol(item, NULL, 0));
	}
	return 0;
}
