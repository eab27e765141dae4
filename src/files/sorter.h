/* sorter.h: puts any number of entries in order, in bounded memory.
 *
 * What does not fit goes, in sorted runs, to an unnamed file in $TMPDIR. */
#pragma once
#include "base/scope.h"

typedef struct {
    Slice key;
    Slice value;
    uint32_t group; /* Entries sort by group, then key, then source, then line. */
    uint32_t source;
    int64_t line;
} Sorted;

typedef struct Sorter Sorter;

/* NULL if memory runs out. Failures are reported in `scope`. */
Sorter *sorter_new(Scope *scope);
void sorter_free(Sorter *sorter);

MUST_USE bool sorter_add(Sorter *sorter, const Sorted *entry);

/* Ends the adding. */
MUST_USE bool sorter_finish(Sorter *sorter);

/* False after the last. An entry's bytes last as long as the sorter. */
bool sorter_next(Sorter *sorter, Sorted *entry);
