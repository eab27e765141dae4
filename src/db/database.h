/* database.h: tables on a store, and the thread that runs their background jobs. */
#pragma once
#include "base/clock.h"
#include "store/store.h"

typedef struct Database Database;

typedef struct {
    bool enforce_throughput;
    bool test_controls;       /* Allows workspaces and the operations that tests use. */
    bool verifies_signatures; /* Then resource policies, which nothing evaluates, are refused. */
    const char *bucket_directory; /* For exports and imports; NULL refuses them. */
    bool without_jobs;            /* For tools, and for tests that step jobs themselves. */

    /* The source of data time: expiry, streams, tokens, capacity. NULL means clock_real. */
    Time (*clock)(void *context);
    void *clock_context;
} DatabaseOptions;

/* Stamps an empty store with the format, and refuses a newer one. The store stays the caller's,
 * to close after the database. */
MUST_USE bool database_open(Scope *scope, Store *store, const DatabaseOptions *options,
                            Database **database);

/* No task may be under way. */
void database_close(Database *database);

const DatabaseOptions *database_options(const Database *database);
