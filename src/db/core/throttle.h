/* throttle.h: token buckets, in this process's memory.
 *
 * Only what is missing from a bucket is kept, under its space and rate, so a new table is
 * full, and so is one whose rate has just changed. Safe from any thread. */
#pragma once
#include "base/clock.h"
#include "store/store.h"

typedef struct Throttle Throttle;

typedef struct {
    Space space;
    bool for_writes;
    int64_t rate; /* Units a second. */
    Time burst;   /* How long unused capacity accrues. */
} Bucket;

Throttle *throttle_new(void);
void throttle_free(Throttle *throttle);

/* Whether anything is left once `pending` units are taken. */
bool throttle_admits(Throttle *throttle, Bucket bucket, double pending, Time now);

/* May overdraw. `earliest` is no later than any workspace's time. */
void throttle_take(Throttle *throttle, Bucket bucket, double units, Time now, Time earliest);
