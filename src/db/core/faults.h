/* faults.h: failures that a test asks for.
 *
 * Rules live in this process's memory, by workspace. A task copies the rules for its operation
 * when it starts, and each copy decides whether to strike the first time that it matches. So a
 * call counts once however often its function runs, and a seed gives the same calls each time. */
#pragma once
#include "db/core/transaction.h"
#include "db/schema/table.h"

#define FAULT_MAX_RULES 4096
#define FAULT_MAX_RULES_IN_A_WORKSPACE 64

typedef enum {
    FAULT_THROTTLE,
    FAULT_UNPROCESSED,
    FAULT_SHORT_PAGE,
    FAULT_CONFLICT,
    FAULT_INTERNAL_ERROR,
    FAULT_DELAY,
    FAULT_LOST_REPLY
} FaultKind;

typedef struct {
    uint64_t id; /* Adding a rule of the same id again does nothing. */
    FaultKind kind;

    /* What it matches. Each is empty to match all, though all operations means those on items. */
    Slice operation;
    Slice table_name;
    Slice key; /* The start of a stored key: an item's, or a partition's. */

    /* Which of the calls that match it strikes. */
    int64_t first; /* From 1. */
    int64_t times;
    double rate;
    uint64_t seed;

    size_t limit; /* The items that a short page or a partial batch still serves. */
    Time delay;
} Fault;

/* Whether AWS could ever answer that operation so. */
bool fault_can_befall(FaultKind kind, const char *operation);

typedef struct FaultRules FaultRules;

FaultRules *fault_rules_new(void);
void fault_rules_free(FaultRules *rules);

/* For the transaction's workspace. They take effect at once, whether or not it commits. */
MUST_USE bool fault_add(Transaction *transaction, const Fault *fault);
void fault_clear_all(Transaction *transaction);

/* Around a task's function, whose result `succeeded` is. The first sets task->injection. */
MUST_USE bool fault_begin(Task *task);
MUST_USE bool fault_end(Task *task, bool succeeded);

/* Within it. */

void fault_meet_table(Transaction *transaction, Slice name);

/* What an item, or a page if `key` is absent or only the start of one, should fail with:
 * ERROR_NONE, ERROR_THROUGHPUT_EXCEEDED or ERROR_TRANSACTION_CONFLICT. */
ErrorType fault_meet_item(Transaction *transaction, const Table *table, Slice key, bool for_writes);

/* After fault_meet_item for the page: how many items it may read. */
size_t fault_page_limit(const Transaction *transaction, size_t limit);
