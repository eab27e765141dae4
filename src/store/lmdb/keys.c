/* Single keys of any length, and the version that follows writes to the schema. */
#include "base/random.h"
#include "store/lmdb/operations.h"

#define LOOKUPS_AT_ONCE 25
#define HINTS_AHEAD 3

bool lmdb_schema_version(StoreTransaction *base, uint64_t *version)
{
    LmdbTransaction *transaction = lmdb_transaction(base);
    if (transaction->schema_seen_at < atomic_load(&transaction->shared->schema_written_at)) {
        TRY(entry_read_fixed(transaction, SCHEMA_VERSION_PATH, &transaction->schema_version,
                             sizeof transaction->schema_version));
        /* A write's own number is that of a commit that may never happen. */
        transaction->schema_seen_at = mdb_txn_id(transaction->handle) - base->writes;
    }
    *version = transaction->schema_version;
    return true;
}

static bool note_write(LmdbTransaction *transaction, Space space)
{
    if (space != SCHEMA_SPACE) {
        return true;
    }
    atomic_store(&transaction->shared->schema_written_at, mdb_txn_id(transaction->handle));
    return entry_write_number(transaction, SCHEMA_VERSION_PATH, random_number());
}

/* `tree` is ROOT_TREE if there is no such link. */
static bool follow_link(LmdbTransaction *transaction, const Path *link, uint64_t *tree)
{
    *tree = ROOT_TREE;
    return entry_read_fixed(transaction, path_slice(link), tree, sizeof *tree);
}

static bool find_key(LmdbTransaction *transaction, StoreKey key, RawEntry *entry)
{
    uint64_t tree = ROOT_TREE;
    do {
        Path path;
        path_of_tree(&path, key.space, tree);
        key.bytes = path_add_piece(&path, key.bytes);
        if (key.bytes.length == 0) {
            return entry_find(transaction, path_slice(&path), entry);
        }
        TRY(follow_link(transaction, &path, &tree));
    } while (tree != ROOT_TREE);
    *entry = (RawEntry){0};
    return true;
}

bool lmdb_get(StoreTransaction *base, StoreKey key, Slice *value)
{
    RawEntry entry;
    return find_key(lmdb_transaction(base), key, &entry) &&
           entry_open(lmdb_transaction(base), entry, value);
}

/* One line of every leaf is asked for first, so that the processor translates their addresses side
 * by side. Whole leaves follow a few keys ahead, and each value is on its way from memory while
 * the later keys are looked up. */
static bool get_several(LmdbTransaction *transaction, StoreLookup *lookups, size_t count)
{
    RawEntry entries[LOOKUPS_AT_ONCE];
    Hint *hints[LOOKUPS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = hash_bytes(lookups[i].key.bytes) + lookups[i].key.space;
        hints[i] = &transaction->shared->hints[hash % HINT_SLOTS];
        __builtin_prefetch(hints[i]);
    }
    for (size_t i = 0; i < count; i++) {
        hint_prefetch(hints[i], CACHE_LINE);
    }
    for (size_t i = 0, hinted = 0; i < count; i++) {
        while (hinted < MIN(i + HINTS_AHEAD, count)) {
            hint_prefetch(hints[hinted++], TRAIL_PAGE);
        }
        lookups[i].value = (Slice){0};
        lookups[i].failed = !find_key(transaction, lookups[i].key, &entries[i]);
        if (!lookups[i].failed && entries[i].path.data) {
            hint_set(hints[i], entries[i].path.data);
            prefetch_value(entries[i].sealed);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (lookups[i].failed || !entry_open(transaction, entries[i], &lookups[i].value)) {
            lookups[i].failed = true;
            TRY(transaction->base.scope->error.type == ERROR_DAMAGED);
        }
    }
    return true;
}

bool lmdb_get_many(StoreTransaction *base, StoreLookup *lookups, size_t count)
{
    for (size_t done = 0; done < count; done += LOOKUPS_AT_ONCE) {
        TRY(get_several(lmdb_transaction(base), lookups + done,
                        MIN(count - done, LOOKUPS_AT_ONCE)));
    }
    return true;
}

static bool make_link(LmdbTransaction *transaction, const Path *link, uint64_t *tree)
{
    TRY(entry_read_fixed(transaction, LAST_SUBTREE_PATH, tree, sizeof *tree));
    ++*tree;
    return entry_write_number(transaction, LAST_SUBTREE_PATH, *tree) &&
           entry_write_number(transaction, path_slice(link), *tree);
}

bool lmdb_put(StoreTransaction *base, StoreKey key, Slice value)
{
    LmdbTransaction *transaction = lmdb_transaction(base);
    TRY(note_write(transaction, key.space));
    for (uint64_t tree = ROOT_TREE;;) {
        Path path;
        path_of_tree(&path, key.space, tree);
        key.bytes = path_add_piece(&path, key.bytes);
        if (key.bytes.length == 0) {
            return entry_write(transaction, path_slice(&path), value);
        }
        TRY(follow_link(transaction, &path, &tree));
        TRY(tree != ROOT_TREE || make_link(transaction, &path, &tree));
    }
}

static bool is_tree_empty(LmdbTransaction *transaction, Space space, uint64_t tree, bool *is_empty)
{
    Path prefix;
    path_of_tree(&prefix, space, tree);
    RawEntry first;
    TRY(entry_seek(transaction->base.scope, transaction->cursor, path_slice(&prefix), false,
                   &first));
    *is_empty = !slice_starts_with(first.path, path_slice(&prefix));
    return true;
}

/* A link goes with the last key behind it. */
static bool delete_from_tree(LmdbTransaction *transaction, uint64_t tree, StoreKey key)
{
    Path path;
    path_of_tree(&path, key.space, tree);
    key.bytes = path_add_piece(&path, key.bytes);
    bool is_unwanted = true;
    if (key.bytes.length) {
        TRY(follow_link(transaction, &path, &tree));
        if (tree == ROOT_TREE) {
            return true;
        }
        TRY(delete_from_tree(transaction, tree, key));
        TRY(is_tree_empty(transaction, key.space, tree, &is_unwanted));
    }
    return !is_unwanted || entry_delete(transaction, path_slice(&path));
}

bool lmdb_delete(StoreTransaction *base, StoreKey key)
{
    return note_write(lmdb_transaction(base), key.space) &&
           delete_from_tree(lmdb_transaction(base), ROOT_TREE, key);
}
