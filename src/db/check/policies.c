#include "db/check/policies.h"

#include "db/core/workspace.h"
#include "db/tables/streams/stream.h"
#include "db/tables/tables.h"

static bool check_none(Scope *scope, const Policy *policy, const char *holder, Slice table_name)
{
    return !policy->document.data ||
           fail(scope, ERROR_INTERNAL,
                "%s %.*s has a resource policy, which stator does not evaluate. Start without "
                "--credentials, remove it with DeleteResourcePolicy, and limit the keys in the "
                "credentials file instead.",
                holder, SLICE_FORMAT(table_name));
}

static bool check_workspace(Transaction *transaction)
{
    Table *tables;
    Stream *streams;
    size_t count;
    TRY(CATALOG_GET_ALL(transaction, &table_entry, &tables, &count));
    for (size_t i = 0; i < count; i++) {
        TRY(check_none(transaction->scope, &tables[i].policy, "the table", tables[i].name));
    }
    TRY(CATALOG_GET_ALL(transaction, &stream_entry, &streams, &count));
    for (size_t i = 0; i < count; i++) {
        TRY(check_none(transaction->scope, &streams[i].policy, "a stream of",
                       streams[i].table_name));
    }
    return true;
}

bool check_no_policies(Transaction *transaction, void *unused)
{
    (void)unused;
    Names workspaces;
    TRY(catalog_list(transaction, &workspace_entry, (Slice){0}, &workspaces));
    for (size_t i = 0; i < workspaces.count; i++) {
        TRY(workspace_enter(transaction, workspaces.names[i]) && check_workspace(transaction));
    }
    return true;
}
