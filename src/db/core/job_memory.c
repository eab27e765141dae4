#include "db/core/job_memory.h"

#include "db/core/state.h"

JobMemory *job_memory_find(const Database *database, Space space)
{
    JobMemory *memory = database->job_memories;
    while (memory && memory->space != space) {
        memory = memory->next;
    }
    return memory;
}

void job_memory_keep(Database *database, JobMemory *memory)
{
    job_memory_release(database, memory->space);
    memory->next = database->job_memories;
    database->job_memories = memory;
}

void job_memory_release(Database *database, Space space)
{
    for (JobMemory **link = &database->job_memories; *link; link = &(*link)->next) {
        JobMemory *memory = *link;
        if (memory->space == space) {
            *link = memory->next;
            memory->release(memory);
            return;
        }
    }
}

void job_memory_release_all(Database *database)
{
    while (database->job_memories) {
        job_memory_release(database, database->job_memories->space);
    }
}
