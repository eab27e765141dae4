#include "cli/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define INTERVAL (100 * MILLISECOND)
#define BAR "##############################"

Progress progress_begin(const char *label, int64_t total)
{
    return (Progress){label, total, clock_monotonic() + INTERVAL, .wanted = isatty(STDERR_FILENO)};
}

void progress_show(Progress *progress, int64_t done, int64_t items)
{
    if (!progress->wanted || clock_monotonic() < progress->next_drawing) {
        return;
    }
    int width = (int)strlen(BAR);
    int filled = progress->total ? (int)MIN(width * done / progress->total, width) : 0;
    (void)fprintf(stderr, "\r%s [%-*.*s] %" PRId64 " items", progress->label, width, filled, BAR,
                  items);
    progress->next_drawing = clock_monotonic() + INTERVAL;
    progress->drawn = true;
}

void progress_clear(Progress *progress)
{
    if (progress->drawn) {
        (void)fputs("\r\033[K", stderr);
    }
    progress->drawn = false;
}
