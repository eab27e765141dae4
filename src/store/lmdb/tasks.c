#include "store/lmdb/tasks.h"

#include "base/log.h"

/* How often to look for snapshots left open by a killed backup, which would pin free pages. */
#define COMMITS_BETWEEN_READER_CHECKS 256

#define READS_BETWEEN_REVIEWS 64

static bool run_task(LmdbStore *store, LmdbTransaction *transaction, StoreTask *task)
{
    transaction->base =
        (StoreTransaction){store->base.engine, task->scope, .writes = task->mode == STORE_WRITE};
    transaction->shared = store->shared;
    return task->run(task, &transaction->base);
}

/* Each thread starts its search at a place of its own, so it mostly gets the same reader. */
static Reader *take_reader(LmdbStore *store)
{
    size_t start = (size_t)((uint64_t)pthread_self() * 0x9E3779B97F4A7C15U >> 40);
    for (size_t i = 0; i < MAX_READERS; i++) {
        Reader *reader = &store->readers[(start + i) % MAX_READERS];
        if (!atomic_exchange_explicit(&reader->is_taken, true, memory_order_acquire)) {
            return reader;
        }
    }
    return NULL;
}

static bool begin_read(Scope *scope, MDB_env *environment, LmdbTransaction *transaction)
{
    TRY(lmdb_check(scope, transaction->handle ? mdb_txn_renew(transaction->handle)
                                              : mdb_txn_begin(environment, NULL, MDB_RDONLY,
                                                              &transaction->handle)));
    return lmdb_check(
        scope, transaction->cursor
                   ? mdb_cursor_renew(transaction->handle, transaction->cursor)
                   : mdb_cursor_open(transaction->handle, MAIN_DATABASE, &transaction->cursor));
}

void lmdb_run_read(LmdbStore *store, StoreTask *task)
{
    Reader *reader = take_reader(store);
    if (!reader) {
        task->succeeded = fail(task->scope, ERROR_UNAVAILABLE, "Too many reads are running");
        return;
    }
    task->succeeded = begin_read(task->scope, store->files.environment, &reader->transaction) &&
                      run_task(store, &reader->transaction, task);
    mdb_txn_reset(reader->transaction.handle);
    if (++reader->reads % READS_BETWEEN_REVIEWS == 0) {
        paging_review(&store->shared->paging);
    }
    atomic_store_explicit(&reader->is_taken, false, memory_order_release);
}

void lmdb_close_readers(LmdbStore *store)
{
    for (size_t i = 0; i < MAX_READERS; i++) {
        mdb_cursor_close(store->readers[i].transaction.cursor);
        mdb_txn_abort(store->readers[i].transaction.handle);
    }
}

/* Only the holder of the write lock counts, so the addition need not be atomic. */
static void count_one(_Atomic uint64_t *counter)
{
    uint64_t count = atomic_load_explicit(counter, memory_order_relaxed);
    atomic_store_explicit(counter, count + 1, memory_order_relaxed);
}

static bool write_within(LmdbStore *store, MDB_txn *parent, StoreTask *task)
{
    MDB_txn *handle;
    TRY(lmdb_check(task->scope, mdb_txn_begin(store->files.environment, parent, 0, &handle)));
    LmdbTransaction *writer = &store->writer;
    writer->handle = handle;
    if (!lmdb_check(task->scope, mdb_cursor_open(handle, MAIN_DATABASE, &writer->cursor)) ||
        !run_task(store, writer, task)) {
        mdb_txn_abort(handle);
        return false;
    }
    count_one(&store->writes);
    if (!parent) {
        count_one(&store->commits);
    }
    return lmdb_check(task->scope, mdb_txn_commit(handle));
}

void lmdb_run_write(LmdbStore *store, StoreTask *task)
{
    task->succeeded = write_within(store, NULL, task);
}

static int commit_group(LmdbStore *store, StoreTask *tasks)
{
    MDB_txn *group;
    int code = mdb_txn_begin(store->files.environment, NULL, 0, &group);
    if (code != 0) {
        return code;
    }
    for (StoreTask *task = tasks; task; task = task->next) {
        task->succeeded = write_within(store, group, task);
    }
    count_one(&store->commits);
    return lmdb_files_explain_commit(&store->files, mdb_txn_commit(group));
}

void lmdb_run_write_group(LmdbStore *store, StoreTask *tasks)
{
    int code = commit_group(store, tasks);
    if (code != 0) {
        log_line(LOG_ERROR, "cannot write to the store: %s", mdb_strerror(code));
        /* Also those that had failed: they may have seen a write that is now undone. */
        for (StoreTask *task = tasks; task; task = task->next) {
            task->succeeded = lmdb_check(task->scope, code);
        }
    }
    paging_review(&store->shared->paging);
    if (store->commits % COMMITS_BETWEEN_READER_CHECKS == 0) {
        mdb_reader_check(store->files.environment, NULL);
    }
}
