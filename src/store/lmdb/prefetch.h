/* prefetch.h: bringing entries into the processor's cache before they are read.
 *
 * A range spends most of its time waiting for leaf pages, which lie anywhere in the map, and LMDB
 * does not say which comes next. So ranges leave a trail: for each page, the one that followed it.
 * A trail is only a guess, shared without a lock. A wrong one wastes a prefetch, which cannot
 * fault. */
#pragma once
#include "base/slice.h"

#include <stdatomic.h>

#define CACHE_LINE ((size_t)64)
#define TRAIL_PAGE 4096
#define TRAIL_SLOTS (128 * KILOBYTE)

/* In pages, the distance from a page to the next. Distant pages may share a slot. */
typedef struct {
    _Atomic int32_t steps[TRAIL_SLOTS];
} Trail;

static inline void prefetch_every(size_t stride, const char *start, size_t length)
{
    for (size_t at = 0; at < length; at += stride) {
        __builtin_prefetch(start + at);
    }
}

/* Only the start of a large value: the processor follows on by itself once reading begins. */
static inline void prefetch_value(Slice value)
{
    prefetch_every(CACHE_LINE, value.data, MIN(value.length, 4 * KILOBYTE) + CACHE_LINE - 1);
}

static inline _Atomic int32_t *trail_slot(Trail *trail, const char *page)
{
    return &trail->steps[(uintptr_t)page / TRAIL_PAGE % TRAIL_SLOTS];
}

static inline const char *trail_next(Trail *trail, const char *page)
{
    ptrdiff_t step = atomic_load_explicit(trail_slot(trail, page), memory_order_relaxed);
    return page + step * TRAIL_PAGE;
}

/* Call it with each entry of a range. `page` is where the range has got to, at first NULL. */
static inline void trail_follow(Trail *trail, const char **page, const char *entry)
{
    const char *from = *page;
    *page = entry - (uintptr_t)entry % TRAIL_PAGE;
    if (*page == from) {
        return;
    }
    if (from && trail_next(trail, from) != *page) {
        atomic_store_explicit(trail_slot(trail, from), (int32_t)((*page - from) / TRAIL_PAGE),
                              memory_order_relaxed);
    }
    /* Processors fetch lines in pairs. Asking for both, or for a nearer page, measures slower. */
    prefetch_every(2 * CACHE_LINE, trail_next(trail, trail_next(trail, *page)), TRAIL_PAGE);
}

/* A look-up likewise waits for its leaf, and cannot ask for it until it has come down the tree.
 * So look-ups leave hints, which are guesses too: by a hash of the key, where it was last found. */
#define HINT_SLOTS (1024 * KILOBYTE)
typedef const char *_Atomic Hint;

/* The first `length` bytes of the page. */
static inline void hint_prefetch(const Hint *hint, size_t length)
{
    const char *entry = atomic_load_explicit(hint, memory_order_relaxed);
    if (entry) {
        prefetch_every(CACHE_LINE, entry - (uintptr_t)entry % TRAIL_PAGE, length);
    }
}

static inline void hint_set(Hint *hint, const char *entry)
{
    if (entry && atomic_load_explicit(hint, memory_order_relaxed) != entry) {
        atomic_store_explicit(hint, entry, memory_order_relaxed);
    }
}
