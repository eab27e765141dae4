/* state.h: what a Database is made of. For db/ alone. */
#pragma once
#include "db/core/options.h"
#include "store/store.h"

#include <stdatomic.h>

typedef struct CatalogCaches CatalogCaches;
typedef struct FaultRules FaultRules;
typedef struct JobKind JobKind;
typedef struct JobMemory JobMemory;
typedef struct JobRunner JobRunner;
typedef struct Throttle Throttle;

struct Database {
    Store *store;
    DatabaseOptions options;
    _Atomic Time latest; /* The latest time given out, so that time never goes backward. */
    CatalogCaches *caches;
    FaultRules *faults;
    Throttle *throttle;              /* NULL unless throughput is enforced. */
    const JobKind *const *job_kinds; /* Ends with NULL. */
    JobRunner *jobs;                 /* NULL without jobs. */
    JobMemory *job_memories;         /* Only for the thread that runs jobs. */
};

/* Data time before any workspace's offset. */
Time database_now(Database *database);
