/* actions.h: the rules that reads and writes share when a request has several actions. */
#pragma once
#include "base/error.h"

/* Whether one action's error is a reason to cancel, as against a fault of the whole request. */
bool cancels_transaction(Error error);

#define TRANSACTION_MAX_ACTIONS 100
#define TRANSACTION_MAX_SIZE (4 * MEGABYTE)
#define TRANSACTION_TOO_LARGE "Transaction request cannot be larger than 4 MB"
#define TRANSACTION_REPEATS "Transaction request cannot include multiple operations on one item"
#define BATCH_REPEATS "Provided list of item keys contains duplicates"
