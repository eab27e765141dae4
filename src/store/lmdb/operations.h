/* operations.h: what a task can do, as in store.h. */
#pragma once
#include "store/lmdb/entries.h"

/* keys.c */
MUST_USE bool lmdb_schema_version(StoreTransaction *base, uint64_t *version);
MUST_USE bool lmdb_get(StoreTransaction *base, StoreKey key, Slice *value);
MUST_USE bool lmdb_get_many(StoreTransaction *base, StoreLookup *lookups, size_t count);
MUST_USE bool lmdb_put(StoreTransaction *base, StoreKey key, Slice value);
MUST_USE bool lmdb_delete(StoreTransaction *base, StoreKey key);

/* scan.c */
MUST_USE bool lmdb_scan(StoreTransaction *base, const StoreRange *range, StoreVisitor *visit,
                        void *context);

/* spaces.c */
MUST_USE bool lmdb_add_to_tally(StoreTransaction *base, StoreKey name, Tally change);
MUST_USE bool lmdb_get_tally(StoreTransaction *base, StoreKey name, Tally *tally);
MUST_USE bool lmdb_drop_space(StoreTransaction *base, Space space, bool *empty);
MUST_USE bool lmdb_find_space(StoreTransaction *base, Space *space, bool *found);
