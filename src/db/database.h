/* database.h: tables on a store, and the thread that runs their background jobs. */
#pragma once
#include "db/core/options.h"
#include "store/store.h"

/* Stamps an empty store with the format, and refuses a newer one. The store stays the caller's,
 * to close after the database. */
MUST_USE bool database_open(Scope *scope, Store *store, const DatabaseOptions *options,
                            Database **database);

/* No task may be under way. */
void database_close(Database *database);
