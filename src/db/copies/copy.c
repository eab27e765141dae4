#include "db/copies/copy.h"

#include "base/log.h"
#include "base/random.h"

#include <inttypes.h>

bool copy_id_at(Scope *scope, Time moment, Slice *id)
{
    return scope_format(scope, id, "%014" PRId64 "-%08" PRIx32, moment / MILLISECOND,
                        (uint32_t)random_number());
}

bool copy_id_is_valid(Slice id)
{
    uint64_t milliseconds;
    return slice_to_unsigned(slice_take_until(&id, '-'), &milliseconds) && id.length == 8;
}

bool copy_gives_up(const Transaction *transaction, const Job *job, const char *what,
                   Slice table_name)
{
    Error error = transaction->scope->error;
    if (error.type != ERROR_DAMAGED || !job->position.data) {
        return false;
    }
    log_line(LOG_ERROR, "gave up the %s of table %.*s: %.*s", what, SLICE_FORMAT(table_name),
             SLICE_FORMAT(error.message));
    return true;
}
