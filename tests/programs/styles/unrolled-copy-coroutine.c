/* Copies with a switch into an unrolled loop, and yields values from a coroutine made the same way. */
#include <stdio.h>
#define BEGIN static int state = 0; switch (state) { case 0:
#define YIELD(x) do { state = __LINE__; return x; case __LINE__:; } while (0)
#define FINISH }

static void send(register short *to, register short *from, register int count)
{
	register int n = (count + 7) / 8;
	switch (count % 8) {
	case 0:	do {	*to++ = *from++;
	case 7:		*to++ = *from++;
	case 6:		*to++ = *from++;
	case 5:		*to++ = *from++;
	case 4:		*to++ = *from++;
	case 3:		*to++ = *from++;
	case 2:		*to++ = *from++;
	case 1:		*to++ = *from++;
		} while (--n > 0);
	}
}

static int lengths(void)
{
	static int i;
	BEGIN
	for (i = 1; i < 20; i += 3) {
		YIELD(i);
		if (i & 1) YIELD(2 * i);
	}
	FINISH
	return 0;
}

int main(void)
{
	short source[40];
	int i, n;
	for (i = 0; i < 40; i++) source[i] = i * i - 99;
	while (n = lengths()) {
		short target[40] = {0};
		long sum = 0;
		send(target + 1, source, n);
		for (i = 0; i < 40; i++) sum += i * target[i];
		printf("%d %ld\n", n, sum);
	}
	return 0;
}
