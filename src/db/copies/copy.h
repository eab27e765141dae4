/* copy.h: what backups, exports and imports have in common. */
#pragma once
#include "db/core/jobs.h"

/* Of an export's or an import's ClientToken, and of its record. */
#define COPY_TOKEN_LIFETIME (8 * HOUR)
#define COPY_RECORD_LIFETIME (90 * DAY)

/* The id of a copy that starts at `moment`. Ids sort by time. */
MUST_USE bool copy_id_at(Scope *scope, Time moment, Slice *id);
bool copy_id_is_valid(Slice id);

/* After a step has failed to read its source: whether the copy should be undone, which this logs.
 * Damage never heals, and no client can end a copy. In a first step, the request itself fails. */
bool copy_gives_up(const Transaction *transaction, const Job *job, const char *what,
                   Slice table_name);
