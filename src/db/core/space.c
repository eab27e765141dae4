#include "db/core/space.h"

#include "db/core/catalog.h"

/* Lower numbers are for fixed spaces. */
#define FIRST_FREE_SPACE 256

typedef struct {
    Space next;
} SpaceCounter;

static const Layout counter_layout = LAYOUT(SpaceCounter, FIELD("next", SpaceCounter, next));
static const CatalogKind counter_entry = {.tag = 'S', .global = true, .layout = &counter_layout};

bool space_create(Transaction *transaction, Space *space)
{
    const SpaceCounter *counter;
    TRY(CATALOG_GET(transaction, &counter_entry, SLICE(""), &counter));
    *space = counter ? counter->next : FIRST_FREE_SPACE;
    return catalog_put(transaction, &counter_entry, SLICE(""), &(SpaceCounter){*space + 1});
}

static bool drop_some(Transaction *transaction, Job *job)
{
    return store_drop_space(transaction->store, job->space, &job->finished);
}

const JobKind drop_job = {.name = "drop", .step = drop_some};

bool space_drop(Transaction *transaction, Space space)
{
    return job_start(transaction, &drop_job, &(Job){.space = space});
}
