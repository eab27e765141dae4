#include "db/schema/grant.h"

#include "db/schema/table.h"

#include <fnmatch.h>

#define DENIED "User: %.*s is not authorized to "

bool grant_covers_table(const Grant *grant, Slice table_name)
{
    if (!grant || grant->table_pattern_count == 0) {
        return true;
    }
    char name[TABLE_NAME_MAX_LENGTH + 1] = {0};
    TRY(table_name.length > 0 && table_name.length < sizeof name);
    memcpy(name, table_name.data, table_name.length);
    for (size_t i = 0; i < grant->table_pattern_count; i++) {
        if (fnmatch(grant->table_patterns[i], name, 0) == 0) {
            return true;
        }
    }
    return false;
}

bool grant_check_access(Scope *scope, const Grant *grant, Access needed, const char *operation)
{
    return !grant || grant->access >= needed ||
           fail(scope, ERROR_ACCESS_DENIED, DENIED "perform: dynamodb:%s",
                SLICE_FORMAT(grant->key_id), operation);
}

bool grant_check_table(Scope *scope, const Grant *grant, Slice table_name)
{
    return grant_covers_table(grant, table_name) ||
           fail(scope, ERROR_ACCESS_DENIED, DENIED "access resource: table/%.*s",
                SLICE_FORMAT(grant->key_id), SLICE_FORMAT(table_name));
}

bool grant_check_every_table(Scope *scope, const Grant *grant)
{
    return !grant || grant->table_pattern_count == 0 ||
           fail(scope, ERROR_ACCESS_DENIED, DENIED "access resource: table/*",
                SLICE_FORMAT(grant->key_id));
}
