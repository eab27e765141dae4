/* import_files.h: reading an import's files, outside any transaction.
 *
 * Compressed data can only be read from its start, so the job's memory keeps the file open
 * between steps. A step that finds none open, as after a crash, reads up to it. */
#pragma once
#include "db/copies/import/import.h"

typedef struct {
    const StoreEntry *entries; /* For import_put_items. */
    size_t count;
    bool is_last;
} ImportBatch;

/* One step's worth of items from `progress`, which moves past them. A bad item or file is counted
 * there. This fails only if the bucket cannot be read. */
MUST_USE bool import_read_files(const Task *reader, JobMemory *memory, const Import *import,
                                const Table *table, ImportProgress *progress, ImportBatch *batch);
