/* turns.h: one server's writes take turns at the keys that they read, rather than race and retry.
 *
 * Only ever an economy: commits are checked regardless. */
#pragma once
#include "store/store.h"

#include <pthread.h>

#define MAX_TURNS_HELD 4

typedef struct {
    Space space;
    uint64_t hash;
} Turn;

typedef struct TurnHolder TurnHolder;
struct TurnHolder {
    Turn held[MAX_TURNS_HELD];
    size_t count;
    TurnHolder *next;
};

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t released;
    TurnHolder *holders;
} Turns;

/* Waits for the key's turn, or goes without it where waiting could deadlock. */
void turns_take(Turns *turns, TurnHolder *holder, StoreKey key);
void turns_release(Turns *turns, TurnHolder *holder);
