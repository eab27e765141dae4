/* import.h: filling a new table from a bucket's files, and the record of having done so.
 *
 * The table is STATUS_CREATING, and so closed to clients, until the import ends. */
#pragma once
#include "db/core/catalog.h"
#include "db/core/jobs.h"
#include "db/schema/table.h"
#include "files/input.h"

/* Stored. */
typedef enum {
    IMPORT_IN_PROGRESS,
    IMPORT_COMPLETED,
    IMPORT_CANCELLED, /* A snapshot took its table away. */
    IMPORT_FAILED
} ImportStatus;

typedef struct {
    Slice key;     /* Of the object being read. Absent before the first. */
    int64_t taken; /* Rows or lines of it. */

    int64_t processed;
    int64_t bytes;
    int64_t imported;
    int64_t errors;
    Slice first_error;
} ImportProgress;

typedef struct {
    /* What was asked for. A slice is absent if it was not given. */
    Slice bucket;
    Slice prefix;
    Compression compression;
    bool is_csv;
    Slice delimiter;
    Slice *header;
    size_t header_count;
    Slice token;
    uint64_t digest; /* Of the request that the token came with. */

    /* Only reported. */
    Slice bucket_owner;
    Slice format_options; /* Both are JSON. */
    Slice table_parameters;

    Slice id;
    Slice table_name;
    Slice table_id;
    ImportStatus status;
    Time started;

    /* The outcome. */
    Time ended;
    ImportProgress progress;
    Slice failure_code;
    Slice failure_message;
} Import;

extern const CatalogKind import_entry;

/* Creates the table and fills in the rest of what was asked for. If an earlier request had the
 * same token, gives its import instead; the same token with another request is an error. */
MUST_USE bool import_start(Transaction *transaction, Table *table, Import *import);

/* NULL if that table has no such import. */
MUST_USE bool import_look_up(Transaction *transaction, Slice table_name, Slice id,
                             const Import **import);

/* Ends and forgets all of the workspace's. Their tables are the caller's to drop. */
MUST_USE bool imports_drop(Transaction *transaction);

extern const JobKind import_job;
