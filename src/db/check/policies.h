/* policies.h: resource policies are stored and returned, but never evaluated. */
#pragma once
#include "db/core/transaction.h"

/* Fails if any table or stream in any workspace has one. A server that verifies signatures must
 * not seem to enforce what it does not. */
MUST_USE bool check_no_policies(Transaction *transaction, void *unused);
