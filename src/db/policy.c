#include "db/policy.h"

#include "db/stream.h"
#include "db/tables.h"
#include "db/workspace.h"

static bool check_entries(Transaction *transaction, const CatalogKind *kind, size_t policy_offset)
{
    Names listed;
    TRY(catalog_list(transaction, kind, (Slice){0}, &listed));
    for (size_t i = 0; i < listed.count; i++) {
        const char *entry;
        TRY(CATALOG_GET(transaction, kind, listed.names[i], &entry));
        if (entry && ((const Policy *)(const void *)(entry + policy_offset))->document.data) {
            return fail(transaction->scope, ERROR_INTERNAL,
                        "%s has a resource policy, which stator does not evaluate. Start without "
                        "--credentials, remove it with DeleteResourcePolicy, and limit the keys "
                        "in the credentials file instead.",
                        listed.names[i].data);
        }
    }
    return true;
}

bool policy_check_none_stored(Transaction *transaction, void *unused)
{
    (void)unused;
    Names workspaces;
    TRY(catalog_list(transaction, &workspace_entry, (Slice){0}, &workspaces));
    for (size_t i = 0; i < workspaces.count; i++) {
        TRY(workspace_enter(transaction, workspaces.names[i]));
        TRY(check_entries(transaction, &table_entry, offsetof(Table, policy)));
        TRY(check_entries(transaction, &stream_entry, offsetof(Stream, policy)));
    }
    return true;
}
