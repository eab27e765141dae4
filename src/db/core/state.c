#include "db/core/state.h"

const DatabaseOptions *database_options(const Database *database)
{
    return &database->options;
}

Time database_now(Database *database)
{
    const DatabaseOptions *options = &database->options;
    Time now = options->clock ? options->clock(options->clock_context) : clock_real();
    Time latest = atomic_load(&database->latest);
    while (latest < now && !atomic_compare_exchange_weak(&database->latest, &latest, now)) {
    }
    return MAX(now, latest);
}
