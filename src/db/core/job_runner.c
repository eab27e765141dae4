#include "db/core/job_runner.h"

#include "base/thread.h"
#include "db/core/jobs.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* How often idle jobs look for work, such as items that have expired. */
#define POLL_INTERVAL SECOND

/* After a step, jobs rest a little for each call that came during it. So a busy server keeps most
 * of its time for clients, and one that is only asked whether the job is done does not slow it. */
#define REST_FOR_A_CALL (MILLISECOND / 5)
#define MOST_CALLS_COUNTED 128
#define MOST_REST_FOR_WORK 4

/* Each step costs a sync, so steps grow while no one waits for them. A step can also keep a read
 * off its core, so they are short while calls come thick. */
#define LONG_STEP (8 * MILLISECOND)
#define MOST_STEP_ITEMS 4096
#define FEW_CALLS 4
#define BUSY_STEP_ITEMS 32

/* The store's write lock is not fair, so a job that never paused could starve a client's write. */
#define SHORTEST_REST (MILLISECOND / 20)

struct JobRunner {
    JobPace pace;
    Database *database;
    pthread_t thread;
    sem_t wakes;
    atomic_bool stopping;
    atomic_int calls;
    Time next_poll;
    Time step_began;
};

static size_t next_step_items(size_t items, Time worked, int calls)
{
    if (calls > FEW_CALLS) {
        return BUSY_STEP_ITEMS;
    }
    size_t next = worked < LONG_STEP / 2 ? 2 * items : worked > LONG_STEP ? items / 2 : items;
    return MIN(MAX(next, USUAL_STEP_ITEMS), MOST_STEP_ITEMS);
}

static bool pause_between_steps(JobPace *pace)
{
    JobRunner *runner = CONTAINER_OF(pace, JobRunner, pace);
    Time worked = clock_monotonic() - runner->step_began;
    pace->step = step_of(next_step_items(pace->step.items, worked, runner->calls));
    Time rest = MIN(runner->calls * REST_FOR_A_CALL, MOST_REST_FOR_WORK * worked);
    usleep((useconds_t)MAX(rest, SHORTEST_REST));
    runner->calls = 0;
    runner->step_began = clock_monotonic();
    return !runner->stopping && runner->step_began < runner->next_poll;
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
    while (!runner->stopping) {
        runner->step_began = clock_monotonic();
        runner->next_poll = runner->step_began + POLL_INTERVAL;
        runner->pace = (JobPace){step_of(USUAL_STEP_ITEMS), pause_between_steps};
        jobs_run(runner->database, &runner->pace);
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
    int error = thread_start(&started->thread, run, started);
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

void job_runner_note_client(JobRunner *runner)
{
    /* Stops at the top, so that busy threads do not pass the count's cache line about. */
    if (runner && runner->calls < MOST_CALLS_COUNTED) {
        runner->calls++;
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
