#include "store/open.h"

#include "store/lmdb/engine.h"

bool store_open(Scope *scope, const StoreOptions *options, Store **store)
{
    return lmdb_open(scope, options, store);
}
