#include "store/workers.h"

#include "store/engine.h"

#include <signal.h>

struct Sleeper {
    pthread_cond_t woken;
    bool is_woken;
    Sleeper *next;
};

void workers_init(Workers *workers, WorkerOptions options)
{
    *workers = (Workers){
        .options = options,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
}

static void sleep_until_woken(Workers *workers)
{
    Sleeper self = {PTHREAD_COND_INITIALIZER, false, workers->sleepers};
    workers->sleepers = &self;
    while (!self.is_woken) {
        pthread_cond_wait(&self.woken, &workers->lock);
    }
    pthread_cond_destroy(&self.woken);
}

/* False if none is asleep. */
static bool wake_one(Workers *workers)
{
    Sleeper *sleeper = workers->sleepers;
    if (sleeper) {
        workers->sleepers = sleeper->next;
        sleeper->is_woken = true;
        pthread_cond_signal(&sleeper->woken);
    }
    return sleeper;
}

/* Waits for tasks. NULL once the pool has stopped and none are left. */
static StoreTask *take_group(Workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    while (!workers->first && !workers->stopping) {
        sleep_until_woken(workers);
    }
    StoreTask *group = workers->first;
    StoreTask **end = &group;
    for (size_t taken = 0; *end && taken < workers->options.max_group; taken++) {
        end = &(*end)->next;
        workers->queued--;
    }
    workers->first = *end;
    *end = NULL;
    pthread_mutex_unlock(&workers->lock);
    return group;
}

static void *serve(void *context)
{
    Workers *workers = context;
    for (StoreTask *task = take_group(workers); task; task = take_group(workers)) {
        workers->options.work(workers->options.context, task);
        while (task) {
            StoreTask *next = task->next;
            task->done(task);
            task = next;
        }
    }
    return NULL;
}

/* With signals blocked: they are for the program to handle. */
static void start_thread(Workers *workers)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&workers->threads[workers->thread_count], NULL, serve, workers) == 0) {
        workers->thread_count++;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool enqueue(Workers *workers, StoreTask *task)
{
    if (workers->stopping) {
        return fail(task->scope, ERROR_UNAVAILABLE, "The server is shutting down");
    }
    if (!wake_one(workers) && workers->thread_count < workers->options.max_threads) {
        start_thread(workers);
    }
    if (workers->queued >= STORE_MAX_QUEUED_TASKS || workers->thread_count == 0) {
        return fail(task->scope, ERROR_UNAVAILABLE, "Too many requests are waiting for the store");
    }
    task->next = NULL;
    *(workers->first ? &workers->last->next : &workers->first) = task;
    workers->last = task;
    workers->queued++;
    return true;
}

bool workers_submit(Workers *workers, StoreTask *task)
{
    task->succeeded = false;
    pthread_mutex_lock(&workers->lock);
    bool is_queued = enqueue(workers, task);
    pthread_mutex_unlock(&workers->lock);
    return !is_queued;
}

size_t workers_queued(Workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    size_t queued = workers->queued;
    pthread_mutex_unlock(&workers->lock);
    return queued;
}

void workers_stop(Workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    while (wake_one(workers)) {
    }
    pthread_mutex_unlock(&workers->lock);
    for (size_t i = 0; i < workers->thread_count; i++) {
        pthread_join(workers->threads[i], NULL);
    }
}
