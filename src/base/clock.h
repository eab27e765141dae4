/* clock.h: moments and durations, in microseconds. */
#pragma once
#include "base/buffer.h"

typedef int64_t Time;

#define MILLISECOND ((Time)1000)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

/* Since the Unix epoch. For signatures, and as the default source of data time. */
Time clock_real(void);

/* Since some fixed moment. For time-outs, leases and latencies. */
Time clock_monotonic(void);

typedef struct {
    char text[32];
} TimeText;

/* In UTC, by a format of strftime's. */
TimeText clock_format(Time moment, const char *format);

/* In UTC and without a zone, as 2015-05-11T21:21:33.291. */
void clock_append_iso(Buffer *buffer, Time moment);
