/* setup.h: reaching a cluster, and preparing it on first use. */
#pragma once
#include "store/mongodb/state.h"

/* Sets the store's pool and database, which the caller frees even after a failure. No message
 * quotes the location, which may hold a password. */
MUST_USE bool mongodb_set_up(Scope *scope, const char *location, MongodbStore *store);
