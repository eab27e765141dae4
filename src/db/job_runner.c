#include "db/job_runner.h"

#include "db/jobs.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* How often idle jobs look for work, such as items that have expired. */
#define POLL_INTERVAL SECOND

/* The store's write lock is not fair, so a job that never paused could starve clients. */
#define PAUSE_BETWEEN_STEPS (MILLISECOND / 10)

struct JobRunner {
    Database *database;
    pthread_t thread;
    sem_t wakes;
    atomic_bool stopping;
    Time next_poll;
};

static bool pause_between_steps(void *context)
{
    JobRunner *runner = context;
    usleep(PAUSE_BETWEEN_STEPS);
    return !runner->stopping && clock_monotonic() < runner->next_poll;
}

static void wait_for_work(JobRunner *runner)
{
    struct timespec deadline = {runner->next_poll / SECOND, runner->next_poll % SECOND * 1000};
    sem_clockwait(&runner->wakes, CLOCK_MONOTONIC, &deadline);
    while (sem_trywait(&runner->wakes) == 0) {
    }
}

static void *run(void *context)
{
    JobRunner *runner = context;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    while (!runner->stopping) {
        runner->next_poll = clock_monotonic() + POLL_INTERVAL;
        jobs_run(runner->database, pause_between_steps, runner);
        wait_for_work(runner);
    }
    return NULL;
}

bool job_runner_start(Scope *scope, Database *database, JobRunner **runner)
{
    JobRunner *started = calloc(1, sizeof *started);
    if (!started) {
        return out_of_memory(scope);
    }
    started->database = database;
    sem_init(&started->wakes, 0, 0);
    *runner = started;
    int error = pthread_create(&started->thread, NULL, run, started);
    if (error) {
        *runner = NULL;
        free(started);
        return fail(scope, ERROR_INTERNAL, "cannot start a thread: %s", strerror(error));
    }
    return true;
}

void job_runner_wake(JobRunner *runner)
{
    if (runner) {
        sem_post(&runner->wakes);
    }
}

void job_runner_stop(JobRunner *runner)
{
    if (runner) {
        runner->stopping = true;
        sem_post(&runner->wakes);
        pthread_join(runner->thread, NULL);
        sem_destroy(&runner->wakes);
        free(runner);
    }
}
