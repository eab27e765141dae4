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

TimeText clock_format(Time moment, const char *format)
{
    time_t seconds = moment / SECOND;
    struct tm parts = {0};
    TimeText stamp = {""};
    gmtime_r(&seconds, &parts);
    (void)strftime(stamp.text, sizeof stamp.text, format, &parts);
    return stamp;
}

void clock_append_iso(Buffer *buffer, Time moment)
{
    buffer_format(buffer, "%s.%03d", clock_format(moment, "%Y-%m-%dT%H:%M:%S").text,
                  (int)(moment % SECOND / MILLISECOND));
}
