/* job_memory.h: what a job keeps between its steps outside the store, such as an open file.
 *
 * It only saves work. It is lost in a crash, when a step fails and when anyone else steps the job,
 * so a job that finds it empty goes on from its stored position. For the thread that runs jobs. */
#pragma once
#include "store/store.h"

typedef struct JobMemory JobMemory;
struct JobMemory {
    void *state;                  /* The job's own, in `scope`. NULL at first. */
    void (*release)(void *state); /* May be NULL. For what is not in the scope. */
    Scope scope;

    uint64_t owner; /* A hash of the job's key and record. */
    bool is_in_use;
    JobMemory *next;
};

/* Takes out of the list what was kept for this job as it is now stored, or gives an empty one.
 * The caller keeps it or frees it. */
MUST_USE bool job_memory_take(Scope *scope, JobMemory **list, StoreEntry job, JobMemory **memory);

void job_memory_keep(JobMemory **list, StoreEntry job, JobMemory *memory);

/* Empties it for further use. */
void job_memory_clear(JobMemory *memory);

/* `memory` may be NULL. */
void job_memory_free(JobMemory *memory);

/* Frees those that have not been kept again since the last sweep. */
void job_memories_sweep(JobMemory **list);

void job_memories_free(JobMemory *list);
