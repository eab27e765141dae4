/* tasks.h: running tasks in LMDB transactions.
 *
 * Readers take no lock. Writers take LMDB's. */
#pragma once
#include "store/lmdb/entries.h"
#include "store/lmdb/files.h"
#include "store/workers.h"

typedef struct {
    _Alignas(CACHE_LINE) atomic_bool is_taken;
    unsigned reads;
    LmdbTransaction transaction;
} Reader;

typedef struct {
    Store base;
    LmdbFiles files;
    LmdbShared *shared;
    Workers long_readers;
    Workers writers;

    _Alignas(CACHE_LINE) LmdbTransaction writer;
    _Atomic uint64_t commits;
    _Atomic uint64_t writes;

    Reader readers[MAX_READERS];
} LmdbStore;

void lmdb_run_read(LmdbStore *store, StoreTask *task);
void lmdb_close_readers(LmdbStore *store);

/* For a store in memory: one transaction, on the caller's thread. */
void lmdb_run_write(LmdbStore *store, StoreTask *task);

/* For a store on disk: a child transaction for each task in the list, and one sync. */
void lmdb_run_write_group(LmdbStore *store, StoreTask *tasks);
