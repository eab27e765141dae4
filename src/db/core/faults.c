#include "db/core/faults.h"

#include "base/hash.h"
#include "db/core/state.h"
#include "db/core/workspace.h"

#include <pthread.h>
#include <stdlib.h>

/* Rules */

typedef struct Rule Rule;
struct Rule {
    Rule *next;
    Scope scope; /* Owns the texts. */
    Slice workspace;
    Fault fault;
    int64_t matches;
    int64_t strikes;
};

struct FaultRules {
    pthread_mutex_t lock;
    Rule *_Atomic first; /* Read without the lock only to see whether there is any. */
};

FaultRules *fault_rules_new(void)
{
    FaultRules *rules = calloc(1, sizeof *rules);
    if (rules) {
        pthread_mutex_init(&rules->lock, NULL);
    }
    return rules;
}

static void free_rule(Rule *rule)
{
    scope_free(&rule->scope);
    free(rule);
}

/* Of every workspace, if `workspace` is NULL. */
static void remove_rules(FaultRules *rules, const Slice *workspace)
{
    Rule *kept = NULL;
    Rule **link = &kept;
    pthread_mutex_lock(&rules->lock);
    for (Rule *rule = rules->first, *next; rule; rule = next) {
        next = rule->next;
        if (!workspace || slice_equals(rule->workspace, *workspace)) {
            free_rule(rule);
        } else {
            *link = rule;
            link = &rule->next;
        }
    }
    *link = NULL;
    rules->first = kept;
    pthread_mutex_unlock(&rules->lock);
}

void fault_rules_free(FaultRules *rules)
{
    if (rules) {
        remove_rules(rules, NULL);
        pthread_mutex_destroy(&rules->lock);
        free(rules);
    }
}

void fault_clear_all(Transaction *transaction)
{
    remove_rules(transaction->database->faults, &transaction->workspace->name);
}

static bool copy_fault(Scope *scope, const Fault *fault, Fault *copy)
{
    *copy = *fault;
    return scope_copy(scope, fault->operation, &copy->operation) &&
           scope_copy(scope, fault->table_name, &copy->table_name) &&
           scope_copy(scope, fault->key, &copy->key);
}

static bool add_rule(Scope *scope, FaultRules *rules, Slice workspace, const Fault *fault)
{
    size_t all = 0;
    size_t own = 0;
    for (const Rule *rule = rules->first; rule; rule = rule->next, all++) {
        if (rule->fault.id == fault->id) {
            return true;
        }
        own += slice_equals(rule->workspace, workspace);
    }
    if (all >= FAULT_MAX_RULES || own >= FAULT_MAX_RULES_IN_A_WORKSPACE) {
        return fail(scope, ERROR_LIMIT_EXCEEDED,
                    "A workspace may have %d faults, and a server %d. Call Stator.ClearFaults.",
                    FAULT_MAX_RULES_IN_A_WORKSPACE, FAULT_MAX_RULES);
    }
    Rule *rule = calloc(1, sizeof *rule);
    if (!rule) {
        return out_of_memory(scope);
    }
    if (!scope_copy(&rule->scope, workspace, &rule->workspace) ||
        !copy_fault(&rule->scope, fault, &rule->fault)) {
        free_rule(rule);
        return out_of_memory(scope);
    }
    rule->next = rules->first;
    rules->first = rule;
    return true;
}

bool fault_add(Transaction *transaction, const Fault *fault)
{
    FaultRules *rules = transaction->database->faults;
    pthread_mutex_lock(&rules->lock);
    bool added = add_rule(transaction->scope, rules, transaction->workspace->name, fault);
    pthread_mutex_unlock(&rules->lock);
    return added;
}

/* A number in [0, 1) that depends on nothing but the seed and how many calls have matched. */
static double draw(const Rule *rule)
{
    uint64_t words[] = {rule->fault.seed, (uint64_t)rule->matches};
    return (double)(hash_bytes((Slice){(const char *)words, sizeof words}) >> 11) * 0x1p-53;
}

/* Counts a call that matches, and says whether the rule strikes it. */
static bool count_match(FaultRules *rules, uint64_t id)
{
    bool strikes = false;
    pthread_mutex_lock(&rules->lock);
    for (Rule *rule = rules->first; rule; rule = rule->next) {
        if (rule->fault.id == id) {
            strikes = ++rule->matches >= rule->fault.first && rule->strikes < rule->fault.times &&
                      draw(rule) < rule->fault.rate;
            rule->strikes += strikes;
        }
    }
    pthread_mutex_unlock(&rules->lock);
    return strikes;
}

/* One task's copies */

struct Injection {
    Injection *next;
    Fault fault;
    bool counted;
    bool strikes;

    /* In this run of the task's function. */
    bool met_table;
    size_t items_met;
};

static bool copy_rules(Task *task, const Rule *rule)
{
    for (; rule; rule = rule->next) {
        if (slice_equals(rule->workspace, task->workspace) &&
            (rule->fault.operation.length == 0 ||
             slice_equals_text(rule->fault.operation, task->operation))) {
            Injection *copy;
            TRY((copy = NEW(task->scope, Injection, 1)) &&
                copy_fault(task->scope, &rule->fault, &copy->fault));
            copy->next = task->injection;
            task->injection = copy;
        }
    }
    return true;
}

bool fault_begin(Task *task)
{
    FaultRules *rules = task->database->faults;
    if (!task->injection && task->operation && rules->first) {
        pthread_mutex_lock(&rules->lock);
        bool copied = copy_rules(task, rules->first);
        pthread_mutex_unlock(&rules->lock);
        TRY(copied);
    }
    for (Injection *copy = task->injection; copy; copy = copy->next) {
        copy->met_table = copy->fault.table_name.length == 0;
        copy->items_met = 0;
    }
    return true;
}

static bool strikes(const Transaction *transaction, Injection *copy)
{
    if (!copy->counted) {
        copy->counted = true;
        copy->strikes = count_match(transaction->database->faults, copy->fault.id);
    }
    return copy->strikes;
}

void fault_meet_table(Transaction *transaction, Slice name)
{
    for (Injection *copy = transaction->injection; copy; copy = copy->next) {
        copy->met_table |= slice_equals(copy->fault.table_name, name);
    }
}

bool fault_can_befall(FaultKind kind, const char *operation)
{
    static const char *const operations[FAULT_LOST_REPLY + 1][9] = {
        [FAULT_UNPROCESSED] = {"BatchGetItem", "BatchWriteItem", "BatchExecuteStatement"},
        [FAULT_SHORT_PAGE] = {"Query", "Scan", "ExecuteStatement"},
        [FAULT_CONFLICT] = {"PutItem", "UpdateItem", "DeleteItem", "TransactWriteItems",
                            "TransactGetItems", "ExecuteStatement", "BatchExecuteStatement",
                            "ExecuteTransaction"},
    };
    for (const char *const *name = operations[kind]; *name; name++) {
        if (strcmp(*name, operation) == 0) {
            return true;
        }
    }
    return !operations[kind][0];
}

static bool matches_item(const Fault *fault, const char *operation, const Table *table, Slice key,
                         bool for_writes)
{
    TRY(fault->table_name.length == 0 || slice_equals(fault->table_name, table->name));
    TRY(slice_starts_with(key, fault->key) && fault_can_befall(fault->kind, operation));
    /* A PartiQL operation reads or writes as its statements do. */
    TRY(fault->kind != FAULT_SHORT_PAGE || !for_writes);
    return fault->kind != FAULT_CONFLICT || for_writes || strstr(operation, "Transact");
}

ErrorType fault_meet_item(Transaction *transaction, const Table *table, Slice key, bool for_writes)
{
    ErrorType error = ERROR_NONE;
    for (Injection *copy = transaction->injection; copy; copy = copy->next) {
        const Fault *fault = &copy->fault;
        if (!matches_item(fault, transaction->operation, table, key, for_writes) ||
            !strikes(transaction, copy)) {
            continue;
        }
        if (fault->kind == FAULT_CONFLICT) {
            error = ERROR_TRANSACTION_CONFLICT;
        } else if (fault->kind == FAULT_THROTTLE ||
                   (fault->kind == FAULT_UNPROCESSED && copy->items_met >= fault->limit)) {
            error = ERROR_THROUGHPUT_EXCEEDED;
        }
        copy->items_met++;
    }
    return error;
}

size_t fault_page_limit(const Transaction *transaction, size_t limit)
{
    for (const Injection *copy = transaction->injection; copy; copy = copy->next) {
        if (copy->strikes && copy->fault.kind == FAULT_SHORT_PAGE) {
            limit = MIN(limit, copy->fault.limit);
        }
    }
    return limit;
}

bool fault_end(Task *task, bool succeeded)
{
    Transaction *transaction = &task->transaction;
    task->delay = 0;
    for (Injection *copy = task->injection; copy; copy = copy->next) {
        const Fault *fault = &copy->fault;
        /* A rule that names its operation also strikes one that touches no item. */
        bool by_name = fault->operation.length && fault->key.length == 0 && copy->met_table;
        if (!(by_name ? strikes(transaction, copy) : copy->strikes)) {
            continue;
        }
        if (fault->kind == FAULT_INTERNAL_ERROR) {
            succeeded = fail(task->scope, ERROR_INTERNAL, "Internal server error, as a test asked");
        } else if (fault->kind == FAULT_THROTTLE && copy->items_met == 0) {
            succeeded = fail(task->scope, ERROR_THROTTLING, "Rate exceeded");
        }
        task->delay += fault->kind == FAULT_DELAY ? fault->delay : 0;
        task->loses_reply |= fault->kind == FAULT_LOST_REPLY;
    }
    return succeeded;
}
