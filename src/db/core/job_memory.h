/* job_memory.h: what a job's `prepare` keeps in this process between steps, such as an open file.
 *
 * It only saves work: a step must cope with finding none, as after a crash. For the thread that
 * runs jobs alone. */
#pragma once
#include "db/core/options.h"
#include "store/store.h"

/* A member of the job's own struct. */
typedef struct JobMemory JobMemory;
struct JobMemory {
    Space space; /* The job's. */
    void (*release)(JobMemory *memory);
    JobMemory *next;
};

/* NULL if there is none. */
JobMemory *job_memory_find(const Database *database, Space space);

/* The database owns it from now on, and releases any that the job had. */
void job_memory_keep(Database *database, JobMemory *memory);

void job_memory_release(Database *database, Space space);
void job_memory_release_all(Database *database);
