/* arena.h: memory that lives as long as one piece of work.
 *
 * One thread uses an arena at a time. Nothing is freed singly. Copy out whatever must outlive
 * the work. A zeroed Arena is ready to use. */
#pragma once
#include "base/common.h"

/* What one request may allocate in all. The largest legal request needs about half of it. */
#define ARENA_BUDGET (512 * MEGABYTE)

typedef struct ArenaChunk ArenaChunk;

typedef struct {
    char *next;
    size_t room; /* Free bytes at `next`. */
    size_t used; /* Counts against ARENA_BUDGET. */
    ArenaChunk *chunks;
} Arena;

static inline size_t arena_round(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

void *arena_take_new_chunk(Arena *arena, size_t size);

/* Uninitialised memory aligned to 8 bytes, or NULL when memory or the budget runs out. */
static inline void *arena_take(Arena *arena, size_t size)
{
    if (size >= arena->room || arena->used + size > ARENA_BUDGET) {
        return arena_take_new_chunk(arena, size);
    }
    void *memory = arena->next;
    size = arena_round(size);
    arena->next += size;
    arena->room -= size;
    arena->used += size;
    return memory;
}

/* Grows the newest allocation where it stands. False if it is not the newest or cannot grow. */
bool arena_extend(Arena *arena, const void *memory, size_t old_size, size_t new_size);

/* Invalidates every pointer into the arena, keeping a little memory for the next use. */
void arena_reset(Arena *arena);

void arena_free(Arena *arena);
