#include "db/core/throttle.h"

#include <pthread.h>
#include <stdlib.h>

#define CHAINS 256

typedef struct Level Level;
struct Level {
    Level *next;
    Bucket bucket;
    Time since;
    double owed; /* Units missing at `since`. */
};

struct Throttle {
    pthread_mutex_t lock;
    Level *chains[CHAINS];
};

Throttle *throttle_new(void)
{
    Throttle *throttle = calloc(1, sizeof *throttle);
    if (throttle) {
        pthread_mutex_init(&throttle->lock, NULL);
    }
    return throttle;
}

static double owed_at(const Level *level, Time now)
{
    double refilled = (double)MAX(now - level->since, 0) * (double)level->bucket.rate / SECOND;
    return MAX(level->owed - refilled, 0);
}

static void forget_full(Level **chain, Time now)
{
    while (*chain) {
        Level *level = *chain;
        if (owed_at(level, now) > 0) {
            chain = &level->next;
        } else {
            *chain = level->next;
            free(level);
        }
    }
}

void throttle_free(Throttle *throttle)
{
    if (throttle) {
        for (size_t i = 0; i < CHAINS; i++) {
            forget_full(&throttle->chains[i], INT64_MAX);
        }
        pthread_mutex_destroy(&throttle->lock);
        free(throttle);
    }
}

static Level *find(Level *level, Bucket bucket)
{
    while (level && (level->bucket.space != bucket.space || level->bucket.rate != bucket.rate ||
                     level->bucket.for_writes != bucket.for_writes)) {
        level = level->next;
    }
    return level;
}

bool throttle_admits(Throttle *throttle, Bucket bucket, double pending, Time now)
{
    pthread_mutex_lock(&throttle->lock);
    const Level *level = find(throttle->chains[bucket.space % CHAINS], bucket);
    double owed = level ? owed_at(level, now) : 0;
    pthread_mutex_unlock(&throttle->lock);
    return owed + pending < (double)bucket.rate * (double)bucket.burst / SECOND;
}

void throttle_take(Throttle *throttle, Bucket bucket, double units, Time now, Time earliest)
{
    pthread_mutex_lock(&throttle->lock);
    Level **chain = &throttle->chains[bucket.space % CHAINS];
    forget_full(chain, earliest);
    Level *level = find(*chain, bucket);
    if (!level && (level = malloc(sizeof *level))) {
        *level = (Level){.next = *chain, .bucket = bucket};
        *chain = level;
    }
    if (level) {
        level->owed = owed_at(level, now) + units;
        level->since = MAX(level->since, now);
    }
    pthread_mutex_unlock(&throttle->lock);
}
