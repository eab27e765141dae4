/* reset.h: emptying and deleting a workspace, in one transaction. */
#pragma once
#include "db/core/transaction.h"

/* Faults and backups go too, and the clock goes back. Snapshots stay. */
MUST_USE bool workspace_reset(Transaction *transaction, bool keep_tables);

/* With its snapshots. */
MUST_USE bool workspace_delete(Transaction *transaction);
