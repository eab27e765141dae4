#include "api/backups/source.h"

#include "api/arn.h"
#include "db/tables.h"

#include <math.h>

/* The end of the year 9999. */
#define MAX_SECONDS 253402300799.0

bool find_source_table(Transaction *transaction, Slice given, const Table **table)
{
    TRY(table_look_up(transaction, table_name_in(given), table));
    return (*table && (*table)->primary.status == STATUS_ACTIVE) ||
           fail(transaction->scope, ERROR_TABLE_NOT_FOUND, "Table not found: %.*s",
                SLICE_FORMAT(given));
}

bool check_recovery_is_on(Scope *scope, const Table *table)
{
    return table->history.days > 0 || fail(scope, ERROR_RECOVERY_UNAVAILABLE,
                                           "Point in time recovery is not enabled for table '%.*s'",
                                           SLICE_FORMAT(table->name));
}

Time time_of(const Json *json, Time otherwise)
{
    return json ? llround(fmin(fmax(json_number(json, 0), 0), MAX_SECONDS) * SECOND) : otherwise;
}
