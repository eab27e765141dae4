/* backfill_plan.h: the order in which a backfill takes a table's items.
 *
 * Entries that are written in the table's order land all over the index, and each costs the store
 * a page. So a long stretch of the table is read first, and its items are taken in the order of
 * their entries. A plan holds only keys: an item may have changed or gone by its turn. */
#pragma once
#include "db/core/jobs.h"
#include "db/schema/table.h"

/* The items for one step. */
typedef struct {
    StoreLookup *items;
    size_t count;
    Slice next_stretch; /* Absent until the last portion of a stretch. */
    bool ends_table;
} Portion;

/* A JobKind's `prepare`, which gives a Portion. That is empty while a stretch is being read. */
MUST_USE bool backfill_plan_portion(const Task *reader, Job *job);

/* What the job fills. *index is NULL if it is gone. */
MUST_USE bool backfill_subject(Transaction *transaction, const Job *job, const Table **table,
                               const Index **index);
