/* paging.h: how much the kernel reads for a page that is not in memory.
 *
 * By default it reads all around the page, which soon warms a store that fits in memory. For one
 * that does not, it makes each look-up read hundreds of kilobytes. Limits on memory and its other
 * users are hard to learn, but their effect is plain: we read more than could ever be cached. From
 * then until the disk falls quiet, a fault reads one page, and ranges and large values ask for
 * what follows themselves. */
#pragma once
#include "base/clock.h"

#include <lmdb.h>
#include <stdatomic.h>

typedef struct {
    MDB_env *environment; /* NULL for a store in memory. */
    char *map;
    atomic_bool is_short; /* Of memory. */

    atomic_flag is_being_reviewed;
    Time reviewed_at;
    Time last_read_at;
    size_t bytes_read;
    size_t bytes_read_when_quiet;
} Paging;

/* `map` is where the environment's file is mapped. */
void paging_start(Paging *paging, MDB_env *environment, char *map);

/* To be called now and then while the store is in use, from any thread. */
void paging_review(Paging *paging);

static inline bool paging_is_short(const Paging *paging)
{
    return atomic_load_explicit(&paging->is_short, memory_order_relaxed);
}

/* Starts reading these bytes of the map from the disk. */
void paging_fetch(const char *start, size_t length);

/* The part of the map that a range is going through. Starts zeroed. */
typedef struct {
    uintptr_t start;
    size_t length;
} Window;

/* Call it with each entry of a range. It reads further ahead the longer they lie in order. */
void paging_follow(Window *window, const char *entry);
