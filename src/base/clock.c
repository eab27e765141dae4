#include "base/clock.h"

#include <time.h>

static Time read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec / 1000;
}

Time clock_real(void)
{
    return read_clock(CLOCK_REALTIME);
}

Time clock_monotonic(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

void clock_append_iso(Buffer *buffer, Time moment)
{
    time_t seconds = moment / SECOND;
    struct tm parts;
    char text[64];
    size_t length = strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &parts));
    buffer_format(buffer, "%.*s.%03d", (int)length, text, (int)(moment % SECOND / MILLISECOND));
}
