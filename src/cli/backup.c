/* backup.c: `stator backup`, a copy of a data directory that may be in use. */
#include "cli/commands.h"
#include "store/open.h"

typedef struct {
    const char *location;
} Settings;

static const Flag flags[] = {LOCATION_FLAGS(Settings, location), {0}};

static bool run(Scope *scope, void *context, char **operands)
{
    const Settings *settings = context;
    Store *store;
    TRY(store_open(scope, &(StoreOptions){settings->location, .read_only = true}, &store));
    bool succeeded = store_backup(scope, store, operands[0]);
    store_close(store);
    if (succeeded) {
        printf("Copied to %s. To use the copy: stator serve --data %s\n", operands[0], operands[0]);
    }
    return succeeded;
}

const Command backup_command = {
    .name = "backup",
    .summary = "Copy a data directory, even while a server uses it",
    .operands = "DEST",
    .least_operands = 1,
    .most_operands = 1,
    .flags = flags,
    .settings_size = sizeof(Settings),
    .run = run,
};
