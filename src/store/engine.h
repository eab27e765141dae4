/* engine.h: what an engine provides. Each function keeps the promises of its twin in store.h.
 *
 * An engine's own store and transaction begin with the structs below. */
#pragma once
#include "store/open.h"

/* Writes that may wait their turn. Past it, a write fails at once with ERROR_UNAVAILABLE. */
#define STORE_MAX_QUEUED_TASKS 8192

#define STORE_MAX_TALLY_NAME 32

typedef struct {
    bool (*submit)(Store *store, StoreTask *task);
    void (*close)(Store *store);
    StoreStatistics (*statistics)(Store *store);
    bool (*backup)(Scope *scope, Store *store, const char *destination);

    bool (*schema_version)(StoreTransaction *transaction, uint64_t *version);
    bool (*get)(StoreTransaction *transaction, StoreKey key, Slice *value);
    bool (*get_many)(StoreTransaction *transaction, StoreLookup *lookups, size_t count);
    bool (*scan)(StoreTransaction *transaction, const StoreRange *range, StoreVisitor *visit,
                 void *context);
    bool (*put)(StoreTransaction *transaction, StoreKey key, Slice value);
    bool (*remove)(StoreTransaction *transaction, StoreKey key);
    bool (*add_to_tally)(StoreTransaction *transaction, StoreKey name, Tally change);
    bool (*get_tally)(StoreTransaction *transaction, StoreKey name, Tally *tally);
    bool (*drop_space)(StoreTransaction *transaction, Space space, bool *empty);
    bool (*find_space)(StoreTransaction *transaction, Space *space, bool *found);
    bool (*lease)(StoreTransaction *transaction, Slice name, Time duration, bool *granted);
} StoreEngine;

struct Store {
    const StoreEngine *engine;
    bool read_only;
};

struct StoreTransaction {
    const StoreEngine *engine;
    Scope *scope;
    bool writes;
    size_t bytes_put; /* Starts at zero. */
};
