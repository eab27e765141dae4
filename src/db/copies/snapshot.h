/* snapshot.h: emptying a workspace, and saving and bringing back its tables, items and streams.
 *
 * Each is one transaction, which suits the small tables of tests. Emptying and restoring also put
 * the clock back: nothing that has seen the later time is left. */
#pragma once
#include "db/core/catalog.h"

#define SNAPSHOT_MAX_COUNT 1000
#define SNAPSHOT_MAX_BYTES (64 * MEGABYTE)

/* Faults and backups go too. Snapshots stay. */
MUST_USE bool workspace_reset(Transaction *transaction, bool keep_tables);

/* With its snapshots. */
MUST_USE bool workspace_delete(Transaction *transaction);

/* Replaces the workspace's snapshot of that name, if it has one. */
MUST_USE bool snapshot_take(Transaction *transaction, Slice name);

/* The workspace's own of that name or, failing that, the latest of any other workspace's. */
MUST_USE bool snapshot_restore(Transaction *transaction, Slice name);

MUST_USE bool snapshot_delete(Transaction *transaction, Slice name);
