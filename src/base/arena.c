#include "base/arena.h"

#include <stdlib.h>

#define FIRST_CHUNK (16 * KILOBYTE)
#define LARGEST_KEPT_CHUNK (4 * MEGABYTE)

struct ArenaChunk {
    ArenaChunk *older;
    size_t size;
    char bytes[];
};

/* Chunks double, so that the one kept by a reset soon holds a whole request. */
static size_t chunk_size(const Arena *arena, size_t needed)
{
#ifdef STATOR_SANITIZE
    /* A chunk for each allocation lets the sanitizers see overruns. */
    (void)arena;
    return needed;
#else
    size_t doubled = arena->chunks ? 2 * arena->chunks->size : FIRST_CHUNK;
    return MAX(needed, MIN(doubled, LARGEST_KEPT_CHUNK));
#endif
}

void *arena_take_new_chunk(Arena *arena, size_t size)
{
    if (size > ARENA_BUDGET || arena->used + size > ARENA_BUDGET) {
        return NULL;
    }
    size = arena_round(size);
    size_t capacity = chunk_size(arena, size);
    ArenaChunk *chunk = malloc(sizeof *chunk + capacity);
    if (!chunk) {
        return NULL;
    }
    chunk->older = arena->chunks;
    chunk->size = capacity;
    *arena = (Arena){chunk->bytes + size, capacity - size, arena->used + size, chunk};
    return chunk->bytes;
}

bool arena_extend(Arena *arena, const void *memory, size_t old_size, size_t new_size)
{
    size_t more = arena_round(new_size) - arena_round(old_size);
    return memory && (const char *)memory + arena_round(old_size) == arena->next &&
           more < arena->room && arena_take(arena, more);
}

static void free_chunks(ArenaChunk *chunk)
{
    while (chunk) {
        ArenaChunk *older = chunk->older;
        free(chunk);
        chunk = older;
    }
}

void arena_reset(Arena *arena)
{
    ArenaChunk *kept = arena->chunks;
    if (!kept || kept->size > LARGEST_KEPT_CHUNK) {
        arena_free(arena);
        return;
    }
    free_chunks(kept->older);
    kept->older = NULL;
    *arena = (Arena){kept->bytes, kept->size, 0, kept};
}

void arena_free(Arena *arena)
{
    free_chunks(arena->chunks);
    *arena = (Arena){0};
}
