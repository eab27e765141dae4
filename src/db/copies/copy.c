#include "db/copies/copy.h"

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
