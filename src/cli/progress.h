/* progress.h: a bar on standard error, if that is a terminal and the work takes a while. */
#pragma once
#include "base/clock.h"

typedef struct {
    const char *label;
    int64_t total; /* Zero if it is not known. */
    Time next_drawing;
    bool wanted;
    bool drawn;
} Progress;

Progress progress_begin(const char *label, int64_t total);
void progress_show(Progress *progress, int64_t done, int64_t items);

/* Wipes the bar, so that a line can be printed. */
void progress_clear(Progress *progress);
