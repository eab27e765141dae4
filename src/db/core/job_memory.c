#include "db/core/job_memory.h"

#include "base/hash.h"

#include <stdlib.h>

static uint64_t owner_of(StoreEntry job)
{
    return hash_bytes(job.key) ^ hash_bytes(job.value);
}

static JobMemory *unlink_first(JobMemory **link)
{
    JobMemory *first = *link;
    *link = first->next;
    return first;
}

bool job_memory_take(Scope *scope, JobMemory **list, StoreEntry job, JobMemory **memory)
{
    uint64_t owner = owner_of(job);
    while (*list && (*list)->owner != owner) {
        list = &(*list)->next;
    }
    *memory = *list ? unlink_first(list) : calloc(1, sizeof **memory);
    return *memory || out_of_memory(scope);
}

void job_memory_keep(JobMemory **list, StoreEntry job, JobMemory *memory)
{
    memory->owner = owner_of(job);
    memory->is_in_use = true;
    memory->next = *list;
    *list = memory;
}

void job_memory_clear(JobMemory *memory)
{
    if (memory->release) {
        memory->release(memory->state);
    }
    scope_free(&memory->scope);
    *memory = (JobMemory){0};
}

void job_memory_free(JobMemory *memory)
{
    if (memory) {
        job_memory_clear(memory);
        free(memory);
    }
}

void job_memories_sweep(JobMemory **list)
{
    while (*list) {
        if ((*list)->is_in_use) {
            (*list)->is_in_use = false;
            list = &(*list)->next;
        } else {
            job_memory_free(unlink_first(list));
        }
    }
}

void job_memories_free(JobMemory *list)
{
    while (list) {
        job_memory_free(unlink_first(&list));
    }
}
