/* faults.h: making a task fail as a test has asked.
 *
 * A task copies the rules for its operation when it starts, and each copy decides whether to strike
 * the first time that it matches. So a call counts once however often its function runs, and a seed
 * gives the same calls each time. */
#pragma once
#include "db/core/fault_rules.h"
#include "db/core/transaction.h"
#include "db/schema/table.h"

/* Whether AWS could ever answer that operation so. */
bool fault_can_befall(FaultKind kind, const char *operation);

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
