/* store_model.h: checks that hold for any engine, given a store that is empty. */
#pragma once
#include "store/open.h"

typedef bool StoreFunction(StoreTransaction *transaction, void *context);

/* Runs `function` as one task and waits for it. */
bool in_store(Scope *scope, Store *store, StoreMode mode, StoreFunction *function, void *context);

bool put_one(Scope *scope, Store *store, StoreKey key, Slice value);

/* `value` is copied to the scope. */
bool get_one(Scope *scope, Store *store, StoreKey key, Slice *value);

/* Returns how many tasks it took. */
size_t drop_whole_space(Scope *scope, Store *store, Space space);

/* Random tasks, some of which fail, must leave and see just what a plain array does. Uses the
 * schema space and the two from `first_space`. */
void check_store_against_model(Store *store, Space first_space, uint64_t seed, size_t tasks);

/* Tasks from several threads must be serializable. The stores are handles on the same data. */
void check_concurrent_transfers(Store **stores, size_t store_count, Space space, size_t rounds);
