#include "db/tables/backfill.h"

#include "db/tables/index.h"
#include "db/tables/tables.h"

static bool activate(Transaction *transaction, const Job *job)
{
    Table *table;
    TRY(table_edit(transaction, job->subject, &table));
    table_index_in(table, job->space)->status = STATUS_ACTIVE;
    return table_save(transaction, table);
}

static bool fill_some(Transaction *transaction, Job *job)
{
    const Table *table;
    TRY(table_look_up(transaction, job->subject, &table));
    const Index *index = table ? table_index_in(table, job->space) : NULL;
    if (!index) {
        job->finished = true;
        return true;
    }
    StorePage page;
    TRY(job_next_page(transaction, job, table->primary.space, &page));
    for (size_t i = 0; i < page.count; i++) {
        Record item;
        TRY(record_open(transaction->scope, page.entries[i].value, &item));
        Change same = {.table = table, .key = page.entries[i].key, .before = &item, .after = &item};
        IndexChange made;
        TRY(index_apply(transaction, &same, index, &made));
    }
    job->finished = page.complete;
    return !job->finished || activate(transaction, job);
}

const JobKind backfill_job = {.name = "backfill", .step = fill_some};

bool backfill_start(Transaction *transaction, const Table *table, const Index *index)
{
    Job job = {.subject = table->name, .space = index->space};
    return job_start(transaction, &backfill_job, &job);
}
