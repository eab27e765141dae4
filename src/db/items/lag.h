/* lag.h: eventually consistent reads that really are, for tests.
 *
 * A lagging table keeps its recent history, and such a read sees it as it was that long ago in
 * data time. Global indexes lag with it; local ones never do. */
#pragma once
#include "db/core/capacity.h"

/* Of one table or, if `table_name` is absent, of all present and future ones. Zero ends it. */
MUST_USE bool lag_set(Transaction *transaction, Slice table_name, Time lag);

static inline bool is_lagging(const Transaction *transaction, const Table *table,
                              Consistency consistency)
{
    return table->history.kept && consistency == READ_EVENTUAL &&
           database_options(transaction->database)->test_controls;
}

/* As store_get and store_scan, for a table that is lagging. */
MUST_USE bool lag_get(Transaction *transaction, const Table *table, Slice key, Slice *value);
MUST_USE bool lag_scan(Transaction *transaction, const Table *table, const Index *index,
                       const StoreRange *range, StoreVisitor *visit, void *context);
