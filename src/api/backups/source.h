/* source.h: finding what a backup, a restore or an export starts from, in this family's words. */
#pragma once
#include "api/call.h"
#include "db/table.h"

#define INVALID_REQUEST "Invalid Request: "

/* `given` is a name or an ARN. A table that is still being filled counts as missing. */
MUST_USE bool find_source_table(Transaction *transaction, Slice given, const Table **table);

MUST_USE bool check_recovery_is_on(Scope *scope, const Table *table);

/* A time as a request gives it, in seconds. */
Time time_of(const Json *json, Time otherwise);
