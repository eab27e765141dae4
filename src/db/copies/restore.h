/* restore.h: filling a new table from a backup, or from another table's past.
 *
 * The new table is STATUS_CREATING, and so closed to clients, until it holds every item. */
#pragma once
#include "db/copies/backup.h"

/* What a restore carries over from `source`: keys, indexes, billing and encryption. */
MUST_USE bool restore_definition(Scope *scope, const Table *source, Slice name, Table *target);

/* Both create `target`, and leave it as it was before any item was copied. */
MUST_USE bool restore_from_backup(Transaction *transaction, const Backup *backup, Table *target);
MUST_USE bool restore_to_moment(Transaction *transaction, const Table *source, Time moment,
                                Table *target);

MUST_USE bool restore_reads_backup(Transaction *transaction, const Backup *backup, bool *reads);

/* Ends all of the workspace's. Their tables are the caller's to drop. */
MUST_USE bool restores_abandon(Transaction *transaction);

extern const JobKind restore_job;
