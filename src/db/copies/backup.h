/* backup.h: on-demand backups: a table's definition, and a copy of its items in a space. */
#pragma once
#include "db/core/catalog.h"
#include "db/tables/history.h"

typedef struct {
    Slice id;
    Slice name;
    Time created;
    Time expires; /* Zero, but for the backup that a deleted table leaves. */
    Table table;  /* As it was defined then. */
    Space space;
    View source; /* Open until the backup is complete. */
    bool complete;
} Backup;

extern const CatalogKind backup_entry;

/* Of an export's or an import's ClientToken, and of its record. */
#define COPY_TOKEN_LIFETIME (8 * HOUR)
#define COPY_RECORD_LIFETIME (90 * DAY)

/* The id of a backup or an export that starts at `moment`. Ids sort by time. */
MUST_USE bool copy_id_at(Scope *scope, Time moment, Slice *id);
bool copy_id_is_valid(Slice id);

/* Gives the backup as it was before any item was copied. */
MUST_USE bool backup_create(Transaction *transaction, const Table *table, Slice name,
                            Backup *backup);

/* Drops a table as DeleteTable does: if recovery was on, a backup stays for as long as it reached.
 */
MUST_USE bool backup_and_drop_table(Transaction *transaction, const Table *table);

/* NULL if that table has no such backup. */
MUST_USE bool backup_look_up(Transaction *transaction, Slice table_name, Slice id,
                             const Backup **backup);

/* How many items have been copied, and their size. */
MUST_USE bool backup_totals(Transaction *transaction, const Backup *backup, Tally *totals);

/* That no restore reads from it is the caller's to check. */
MUST_USE bool backup_drop(Transaction *transaction, const Backup *backup);

/* Drops all of the workspace's backups and its records of exports and imports, and abandons its
 * restores, whose tables the caller drops. Exported files stay. */
MUST_USE bool backups_drop_workspace(Transaction *transaction);

extern const JobKind backup_job;
extern const JobKind backup_expiry_job;
