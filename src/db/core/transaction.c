#include "db/core/transaction.h"

#include "db/core/capacity.h"
#include "db/core/catalog.h"
#include "db/core/faults.h"
#include "db/core/job_runner.h"
#include "db/core/state.h"
#include "db/core/workspace.h"

Time transaction_now(Transaction *transaction)
{
    if (transaction->now == 0) {
        transaction->now =
            database_now(transaction->database) + transaction->workspace->clock_offset;
    }
    return transaction->now;
}

static bool run_in_store(StoreTask *store_task, StoreTransaction *store)
{
    Task *task = CONTAINER_OF(store_task, Task, store_task);
    Transaction *transaction = &task->transaction;
    *transaction = (Transaction){.scope = task->scope,
                                 .database = task->database,
                                 .store = store,
                                 .grant = task->grant,
                                 .operation = task->operation,
                                 .step = task->step.items ? task->step : step_of(USUAL_STEP_ITEMS)};
    TRY(catalog_begin(transaction) && workspace_enter(transaction, task->workspace) &&
        fault_begin(task));
    transaction->injection = task->injection;
    return fault_end(task, task->run(transaction, task->context));
}

/* The effects outside the store, which must happen once however often the function ran. */
static void conclude(Task *task)
{
    task->succeeded = task->store_task.succeeded;
    capacity_settle(task->database, task->transaction.charges);
    if (task->succeeded && task->transaction.started_a_job) {
        job_runner_wake(task->database->jobs);
    }
}

static void conclude_later(StoreTask *store_task)
{
    Task *task = CONTAINER_OF(store_task, Task, store_task);
    conclude(task);
    task->done(task->context);
}

static StoreTask *prepare(Task *task)
{
    task->transaction = (Transaction){0};
    task->store_task = (StoreTask){.scope = task->scope,
                                   .mode = task->mode,
                                   .consistency = task->consistency,
                                   .run = run_in_store,
                                   .done = conclude_later};
    return &task->store_task;
}

bool task_submit(Task *task)
{
    job_runner_note_client(task->database->jobs);
    if (!store_submit(task->database->store, prepare(task))) {
        return false;
    }
    conclude(task);
    return true;
}

bool task_run(Task *task)
{
    bool succeeded = store_run(task->database->store, prepare(task));
    conclude(task);
    return succeeded;
}

bool task_run_like(const Task *model, bool (*work)(Transaction *, void *), void *context)
{
    Task task = *model;
    task.run = work;
    task.context = context;
    return task_run(&task);
}
