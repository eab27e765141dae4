/* entries.h: sealed entries by path, within one LMDB transaction. */
#pragma once
#include "store/engine.h"
#include "store/lmdb/failure.h"
#include "store/lmdb/layout.h"
#include "store/lmdb/paging.h"
#include "store/lmdb/prefetch.h"

#include <stdatomic.h>

/* LMDB's unnamed database, whose handle is the same in every environment. */
#define MAIN_DATABASE 1

/* What a store's transactions have in common. */
typedef struct {
    atomic_size_t schema_written_at; /* No later commit has written to the schema. */
    Paging paging;
    Trail trails[2]; /* Forward and backward. */
    Hint hints[HINT_SLOTS];
} LmdbShared;

/* Outlives its LMDB transactions, so that a reader's handles and the version are reused. */
typedef struct {
    StoreTransaction base;
    LmdbShared *shared;
    MDB_txn *handle;
    MDB_cursor *cursor; /* For single entries. A range opens its own. */

    /* The version holds until a commit later than `schema_seen_at` writes to the schema. */
    uint64_t schema_version;
    size_t schema_seen_at;
} LmdbTransaction;

static inline LmdbTransaction *lmdb_transaction(StoreTransaction *transaction)
{
    return CONTAINER_OF(transaction, LmdbTransaction, base);
}

/* As LMDB holds it, not yet verified. An absent path means that there is no such entry. */
typedef struct {
    Slice path;
    Slice sealed;
} RawEntry;

/* Moves the cursor. `entry->path` is also the input of a seek. */
MUST_USE static inline bool entry_step(Scope *scope, MDB_cursor *cursor, MDB_cursor_op step,
                                       RawEntry *entry)
{
    MDB_val path = value_of_slice(entry->path);
    MDB_val sealed;
    int code = mdb_cursor_get(cursor, &path, &sealed, step);
    *entry = code == 0 ? (RawEntry){slice_of_value(path), slice_of_value(sealed)} : (RawEntry){0};
    return code == MDB_NOTFOUND || lmdb_check(scope, code);
}

/* Leaves the cursor on the first entry at or after `path` or, going backward, the last one before
 * it. Verifies the entry on the other side, which is where a damaged path would hide. */
MUST_USE bool entry_seek(Scope *scope, MDB_cursor *cursor, Slice path, bool backward,
                         RawEntry *entry);

/* Succeeds also if there is no entry. */
MUST_USE bool entry_verify_path(Scope *scope, RawEntry entry);

/* Verifies the entry. Its value, absent if there is no entry, lasts until the task ends. */
MUST_USE bool entry_open(LmdbTransaction *transaction, RawEntry entry, Slice *value);

/* The same for a value of a known size. `value` is left alone if there is no entry. */
MUST_USE bool entry_open_fixed(Scope *scope, RawEntry entry, void *value, size_t size);

/* Leaves the transaction's cursor on the entry, if there is one. */
MUST_USE bool entry_find(LmdbTransaction *transaction, Slice path, RawEntry *entry);

MUST_USE bool entry_read_fixed(LmdbTransaction *transaction, Slice path, void *value, size_t size);
MUST_USE bool entry_write(LmdbTransaction *transaction, Slice path, Slice value);
MUST_USE bool entry_write_number(LmdbTransaction *transaction, Slice path, uint64_t number);
MUST_USE bool entry_delete(LmdbTransaction *transaction, Slice path);
