/* backfill.h: filling a new index from a table's items while writes go on.
 *
 * Writes maintain the index from the moment that it is in the catalog, so the backfill only
 * adds the entries that it finds missing. */
#pragma once
#include "db/core/jobs.h"
#include "db/schema/table.h"

MUST_USE bool backfill_start(Transaction *transaction, const Table *table, const Index *index);

extern const JobKind backfill_job;
