// <time.h> and <sys/time.h>. `__clock` yields the nanoseconds since 1970, or since the run began.

struct timespec { time_t tv_sec; long tv_nsec; };

struct timeval { time_t tv_sec; suseconds_t tv_usec; };

struct timezone { int tz_minuteswest, tz_dsttime; };

clock_t clock(void) { return __clock(false) / (1000000000 / CLOCKS_PER_SEC); }

double omp_get_wtime(void) { return __clock(false) / 1e9; }

time_t time(time_t *copy) {
    time_t now = __clock(true) / 1000000000;
    if (copy) *copy = now;
    return now;
}

double difftime(time_t end, time_t start) { return (double)end - start; }

int clock_gettime(clockid_t clock, struct timespec *now) {
    long nanoseconds = __clock(clock == CLOCK_REALTIME);
    now->tv_sec = nanoseconds / 1000000000;
    now->tv_nsec = nanoseconds % 1000000000;
    return 0;
}

int timespec_get(struct timespec *now, int base) {
    clock_gettime(CLOCK_REALTIME, now);
    return base;
}

int gettimeofday(struct timeval *now, T *zone) {
    long microseconds = __clock(true) / 1000;
    now->tv_sec = microseconds / 1000000;
    now->tv_usec = microseconds % 1000000;
    return 0;
}

// In UTC. Years are counted from March, so that a leap day comes last. The arithmetic is that of
// Howard Hinnant, "chrono-Compatible Low-Level Date Algorithms".
char *ctime(const time_t *moment) {
    static char text[40];
    long second = (*moment % 86400 + 86400) % 86400, day = (*moment - second) / 86400 + 719468;
    long in_era = day % 146097, year = (in_era - in_era / 1460 + in_era / 36524 - in_era / 146096) / 365;
    long in_year = in_era - (365 * year + year / 4 - year / 100), month = (5 * in_year + 2) / 153;
    sprintf(text, "%.3s %.3s %2ld %02ld:%02ld:%02ld %ld\n", "WedThuFriSatSunMonTue" + day % 7 * 3,
            "MarAprMayJunJulAugSepOctNovDecJanFeb" + 3 * month, in_year - (153 * month + 2) / 5 + 1,
            second / 3600, second / 60 % 60, second % 60, day / 146097 * 400 + year + (month >= 10));
    return text;
}
