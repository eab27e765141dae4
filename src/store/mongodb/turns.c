#include "store/mongodb/turns.h"

#include "base/hash.h"

static bool is_held(const Turns *turns, Turn turn)
{
    for (const TurnHolder *holder = turns->holders; holder; holder = holder->next) {
        for (size_t i = 0; i < holder->count; i++) {
            if (holder->held[i].space == turn.space && holder->held[i].hash == turn.hash) {
                return true;
            }
        }
    }
    return false;
}

/* Turns are taken in rising order, so no cycle of waiters can form. */
static bool may_take(const TurnHolder *holder, Turn turn)
{
    if (holder->count == 0) {
        return true;
    }
    Turn last = holder->held[holder->count - 1];
    return holder->count < MAX_TURNS_HELD &&
           (last.space != turn.space ? last.space < turn.space : last.hash < turn.hash);
}

void turns_take(Turns *turns, TurnHolder *holder, StoreKey key)
{
    Turn turn = {key.space, hash_bytes(key.bytes)};
    if (!may_take(holder, turn)) {
        return;
    }
    pthread_mutex_lock(&turns->lock);
    while (is_held(turns, turn)) {
        pthread_cond_wait(&turns->released, &turns->lock);
    }
    if (holder->count == 0) {
        holder->next = turns->holders;
        turns->holders = holder;
    }
    holder->held[holder->count++] = turn;
    pthread_mutex_unlock(&turns->lock);
}

void turns_release(Turns *turns, TurnHolder *holder)
{
    if (holder->count == 0) {
        return;
    }
    pthread_mutex_lock(&turns->lock);
    TurnHolder **link = &turns->holders;
    while (*link != holder) {
        link = &(*link)->next;
    }
    *link = holder->next;
    holder->count = 0;
    pthread_cond_broadcast(&turns->released);
    pthread_mutex_unlock(&turns->lock);
}
