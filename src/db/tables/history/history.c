#include "db/tables/history/history.h"

#include "db/core/space.h"
#include "db/tables/history/history_log.h"
#include "db/tables/tables.h"

#include <inttypes.h>

/* A trim reads the whole log, so it runs only this often while an image grows old. */
#define TRIMS_IN_A_LIFETIME 8

/* A dropped table that still has open views. Only its primary space tells it from others, since a
 * snapshot brings back a table's name and id. */
static const CatalogKind remains_entry = {.tag = 'h', .layout = &table_layout};

static Time lifetime_of(const History *history)
{
    return MAX(history->days * DAY, history->kept);
}

static bool drop_log(Transaction *transaction, const History *history)
{
    return !history->images ||
           (space_drop(transaction, history->images) && space_drop(transaction, history->marks));
}

/* Saves the table, with a log if anything needs one. */
static bool save(Transaction *transaction, Table *table)
{
    History *history = &table->history;
    if (lifetime_of(history) == 0 && history->views == 0) {
        TRY(drop_log(transaction, history));
        *history = (History){0};
    } else if (!history->images) {
        TRY(space_create(transaction, &history->images));
        TRY(space_create(transaction, &history->marks));
    }
    return table_save(transaction, table);
}

/* Trimming */

static bool trim_some(Transaction *transaction, Job *job)
{
    const Table *table;
    TRY(table_look_up(transaction, job->subject, &table));
    Time lifetime = table && table->history.images == job->space ? lifetime_of(&table->history) : 0;
    job->finished = lifetime == 0;
    job->idle = !job->finished && table->history.views > 0;
    if (job->finished || job->idle) {
        return true;
    }
    Time now = transaction_now(transaction);
    StorePage page;
    TRY(job_next_page(transaction, job, job->space, &page));
    for (size_t i = 0; i < page.count; i++) {
        /* With a second to spare, since recovery starts at a whole one. */
        TRY(stamp_at_end(page.entries[i].key).time >= now - lifetime - SECOND ||
            history_log_forget(transaction, &table->history, page.entries[i].key));
    }
    if (page.complete) {
        job->position = (Slice){0};
        job->due = now + MAX(lifetime / TRIMS_IN_A_LIFETIME, SECOND);
    }
    return true;
}

const JobKind history_job = {.name = "history", .step = trim_some};

/* The job replaces any that is waiting to trim by the former lifetime. */
static bool save_lifetime(Transaction *transaction, Table *table)
{
    Space former = table->history.images;
    TRY(save(transaction, table));
    Job job = {.subject = table->name, .space = MAX(former, table->history.images)};
    return job_start(transaction, &history_job, &job);
}

/* Settings */

Time history_earliest(Transaction *transaction, const Table *table)
{
    Time reach = transaction_now(transaction) - table->history.days * DAY;
    return MAX(table->history.since, reach) / SECOND * SECOND;
}

bool history_set_recovery(Transaction *transaction, Slice table_name, int64_t days)
{
    Table *table;
    TRY(table_edit(transaction, table_name, &table));
    History *history = &table->history;
    if (days == history->days) {
        return true;
    }
    /* A longer period does not bring back what was trimmed. */
    history->since =
        history->days ? history_earliest(transaction, table) : transaction_now(transaction);
    history->days = days;
    return save_lifetime(transaction, table);
}

bool history_keep(Transaction *transaction, Slice table_name, Time duration)
{
    Table *table;
    TRY(table_edit(transaction, table_name, &table));
    table->history.kept = duration;
    return save_lifetime(transaction, table);
}

/* Views */

View history_view(const Table *table, Time moment)
{
    return (View){.items = table->primary.space,
                  .images = table->history.images,
                  .marks = table->history.marks,
                  .moment = moment,
                  .era = INT64_MAX,
                  .table_name = table->name,
                  .table_id = table->id};
}

bool history_open(Transaction *transaction, Slice table_name, Time moment, View *view)
{
    Table *table;
    TRY(table_edit(transaction, table_name, &table));
    History *history = &table->history;
    Time now = transaction_now(transaction);
    history->views++;
    history->era++;
    history->era_began = MAX(history->era_began, now);
    TRY(save(transaction, table));
    *view = history_view(table, MIN(moment, now));
    view->era = history->era;
    view->was_present = moment >= now;
    return true;
}

static bool close_on_remains(Transaction *transaction, const View *view)
{
    Names all;
    TRY(catalog_list(transaction, &remains_entry, (Slice){0}, &all));
    for (size_t i = 0; i < all.count; i++) {
        const Table *remains;
        TRY(CATALOG_GET(transaction, &remains_entry, all.names[i], &remains));
        if (remains && remains->primary.space == view->items) {
            Table left = *remains;
            left.history.views--;
            return catalog_delete(transaction, &remains_entry, all.names[i]) &&
                   history_drop_table(transaction, &left);
        }
    }
    return true;
}

bool history_close(Transaction *transaction, const View *view)
{
    const Table *live;
    TRY(table_look_up(transaction, view->table_name, &live));
    if (!live || live->primary.space != view->items) {
        return close_on_remains(transaction, view);
    }
    Table *table;
    TRY(table_edit(transaction, view->table_name, &table));
    table->history.views--;
    return save(transaction, table);
}

bool history_drop_table(Transaction *transaction, const Table *table)
{
    if (table->history.views > 0) {
        Slice name;
        return scope_format(transaction->scope, &name, "%" PRIu64, table->primary.space) &&
               catalog_put(transaction, &remains_entry, name, table);
    }
    return drop_log(transaction, &table->history) && space_drop(transaction, table->primary.space);
}
