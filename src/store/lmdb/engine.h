/* engine.h: the embedded engine, on LMDB. */
#pragma once
#include "store/open.h"

MUST_USE bool lmdb_open(Scope *scope, const StoreOptions *options, Store **store);
