#include "store/migrate.h"
#include "support/store_files.h"
#include "support/test.h"

#define TALLY ((StoreKey){UINT64_MAX, SLICE("")})

typedef struct {
    Scope *scope;
    Store *to_disturb; /* Gets one write, as the copy is being verified. */
    uint64_t records;
} Watcher;

static void watch(void *context, MigrationProgress progress)
{
    Watcher *watcher = context;
    watcher->records = progress.records;
    if (watcher->to_disturb && progress.stage == MIGRATION_VERIFYING_COPY) {
        Scope *scope = watcher->scope;
        MUST(scope, put_one(scope, watcher->to_disturb, numbered_key(scope, 2000), SLICE("late")));
        watcher->to_disturb = NULL;
    }
}

static bool add_tally(StoreTransaction *transaction, void *tally)
{
    return store_add_to_tally(transaction, TALLY, *(Tally *)tally);
}

static bool get_tally(StoreTransaction *transaction, void *tally)
{
    return store_get_tally(transaction, TALLY, tally);
}

static Store *open_source(Scope *scope)
{
    Store *store = open_store(scope, NULL);
    MUST(scope, put_numbered(scope, store, 2500, 1, SLICE("value")));
    MUST(scope, put_one(scope, store, (StoreKey){SCHEMA_SPACE, SLICE("table")}, SLICE("schema")));
    MUST(scope, put_one(scope, store, (StoreKey){70000, repeated_byte(scope, 0, 3000)}, SLICE("")));
    MUST(scope, in_store(scope, store, STORE_WRITE, add_tally, &(Tally){3, 4}));
    return store;
}

TEST(an_unfinished_migration_cannot_be_served_but_can_be_run_again)
{
    StoreOptions options = {.location = scratch_directory(scope)};
    Store *from = open_source(scope);
    Store *to = open_store(scope, options.location);
    Watcher watcher = {scope, .to_disturb = to};
    MUST_FAIL(scope, store_migrate(scope, from, to, watch, &watcher), ERROR_DAMAGED, "differs");
    watcher.to_disturb = from;
    MUST_FAIL(scope, store_migrate(scope, from, to, watch, &watcher), ERROR_INTERNAL, "changed");
    store_close(to);
    MUST_FAIL(scope, store_open(scope, &options, &to), ERROR_INTERNAL, "did not finish");

    options.for_migration = true;
    MUST(scope, store_open(scope, &options, &to));
    MUST(scope, store_migrate(scope, from, to, watch, &watcher));
    assert_int_equal(watcher.records, 2503);
    store_close(to);

    to = open_store(scope, options.location);
    Slice value;
    Tally tally;
    MUST(scope, get_one(scope, to, numbered_key(scope, 2000), &value));
    assert_slice_equal(value, "late");
    MUST(scope, in_store(scope, to, STORE_READ, get_tally, &tally));
    assert_true(tally.count == 3 && tally.bytes == 4);
    MUST_FAIL(scope, store_migrate(scope, from, to, watch, &watcher), ERROR_INTERNAL, "already");
    store_close(to);
    store_close(from);
}
