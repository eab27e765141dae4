#include "store/lmdb/engine.h"

#include "store/lmdb/operations.h"
#include "store/lmdb/tasks.h"

#include <stdlib.h>

#define LONG_READ_THREADS 4

/* Bounds how long the first write of a group waits for the last. */
#define MAX_WRITE_GROUP 512

static LmdbStore *lmdb_store(Store *store)
{
    return CONTAINER_OF(store, LmdbStore, base);
}

static bool submit(Store *base, StoreTask *task)
{
    LmdbStore *store = lmdb_store(base);
    if (task->mode == STORE_READ) {
        lmdb_run_read(store, task);
        return true;
    }
    if (task->mode == STORE_WRITE && store->files.is_in_memory) {
        lmdb_run_write(store, task);
        return true;
    }
    return workers_submit(task->mode == STORE_WRITE ? &store->writers : &store->long_readers, task);
}

static void close_store(Store *base)
{
    LmdbStore *store = lmdb_store(base);
    workers_stop(&store->long_readers);
    workers_stop(&store->writers);
    lmdb_close_readers(store);
    lmdb_files_close(&store->files);
    free(store->shared);
    free(store);
}

static StoreStatistics statistics(Store *base)
{
    LmdbStore *store = lmdb_store(base);
    MDB_stat tree;
    mdb_env_stat(store->files.environment, &tree);
    return (StoreStatistics){
        .bytes =
            (tree.ms_branch_pages + tree.ms_leaf_pages + tree.ms_overflow_pages) * tree.ms_psize,
        .commits = store->commits,
        .writes = store->writes,
        .queued_writes = workers_queued(&store->writers),
    };
}

static bool backup(Scope *scope, Store *base, const char *destination)
{
    return lmdb_files_copy(scope, &lmdb_store(base)->files, destination);
}

/* One process at a time writes to a store, so there is no one to share work with. */
static bool lease(StoreTransaction *transaction, Slice name, Time duration, bool *granted)
{
    (void)transaction;
    (void)name;
    (void)duration;
    *granted = true;
    return true;
}

static const StoreEngine engine = {
    .submit = submit,
    .close = close_store,
    .statistics = statistics,
    .backup = backup,
    .schema_version = lmdb_schema_version,
    .get = lmdb_get,
    .get_many = lmdb_get_many,
    .scan = lmdb_scan,
    .put = lmdb_put,
    .remove = lmdb_delete,
    .add_to_tally = lmdb_add_to_tally,
    .get_tally = lmdb_get_tally,
    .drop_space = lmdb_drop_space,
    .find_space = lmdb_find_space,
    .lease = lease,
};

static void work_on_read(void *store, StoreTask *task)
{
    lmdb_run_read(store, task);
}

static void work_on_writes(void *store, StoreTask *tasks)
{
    lmdb_run_write_group(store, tasks);
}

bool lmdb_open(Scope *scope, const StoreOptions *options, Store **opened)
{
    LmdbStore *store = aligned_alloc(_Alignof(LmdbStore), sizeof *store);
    LmdbShared *shared = calloc(1, sizeof *shared); /* Large, and mostly never touched. */
    if (!store || !shared) {
        free(store);
        free(shared);
        scope_set_out_of_memory(scope, sizeof *store);
        return false;
    }
    memset(store, 0, sizeof *store);
    store->base = (Store){&engine, options->read_only};
    store->shared = shared;
    /* Beside another process, any commit may have changed the schema. */
    shared->schema_written_at = options->read_only ? SIZE_MAX : 1;
    workers_init(&store->long_readers, (WorkerOptions){work_on_read, store, LONG_READ_THREADS, 1});
    workers_init(&store->writers, (WorkerOptions){work_on_writes, store, 1, MAX_WRITE_GROUP});
    if (!lmdb_files_open(scope, options, &store->files)) {
        close_store(&store->base);
        return false;
    }
    if (!store->files.is_in_memory) {
        paging_start(&shared->paging, store->files.environment, store->files.map);
    }
    *opened = &store->base;
    return true;
}
