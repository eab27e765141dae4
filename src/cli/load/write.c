/* write.c: creating a load's tables and writing its sorted items. */
#include "base/json_write.h"
#include "cli/load/plan.h"
#include "cli/progress.h"
#include "db/copies/import/import_items.h"
#include "db/tables/tables.h"
#include "value/record.h"

#include <inttypes.h>
#include <unistd.h>

/* A data directory is ours alone, so its transactions can be large. */
#define DIRECTORY_BATCH_ITEMS 8192
#define REQUEST_BATCH_ITEMS 25
#define BATCH_BYTES (4 * MEGABYTE)
#define THROTTLED_PAUSE (100 * MILLISECOND)
#define REPORTED_OVERWRITES 10

typedef struct {
    Plan *plan;
    Target *target;
    StoreEntry *entries;
    size_t count;
    size_t bytes;
    int64_t done;
    Progress progress;
} Batch;

static bool put_in_transaction(Transaction *transaction, void *context)
{
    const Batch *batch = context;
    const Table *table;
    TRY(table_open(transaction, batch->target->schema.name, &table));
    return import_put_items(transaction, table, batch->entries, batch->count);
}

static bool put_directly(Scope *scope, Batch *batch)
{
    Task task = {.database = batch->plan->client->database,
                 .scope = scope,
                 .mode = STORE_WRITE,
                 .run = put_in_transaction,
                 .context = batch};
    return task_run(&task);
}

static bool write_request_items(Buffer *out, const Batch *batch)
{
    json_open_object(out, "RequestItems");
    json_put_name(out, batch->target->schema.name);
    json_open_array(out, NULL);
    for (size_t i = 0; i < batch->count; i++) {
        Record record;
        TRY(record_open(out->scope, batch->entries[i].value, &record));
        json_open_object(out, NULL);
        json_open_object(out, "PutRequest");
        json_put_raw(out, "Item", record.json);
        json_close_object(out);
        json_close_object(out);
    }
    json_close_array(out);
    json_close_object(out);
    return true;
}

static bool put_by_request(Scope *scope, const Batch *batch)
{
    for (const Json *left = NULL;; usleep(THROTTLED_PAUSE)) {
        Buffer out = buffer_in(scope);
        Slice body;
        Json *reply;
        json_open_object(&out, NULL);
        if (left) {
            json_put_tree(&out, "RequestItems", left);
        }
        TRY(left || write_request_items(&out, batch));
        json_close_object(&out);
        TRY(buffer_finish(&out, &body));
        TRY(client_call(scope, batch->plan->client, "BatchWriteItem", body, &reply));
        left = json_member(reply, "UnprocessedItems");
        if (json_count(left) == 0) {
            return true;
        }
    }
}

/* Where others may be changing the table, each request is checked again. */
static bool flush(Batch *batch)
{
    Scope scope = {0};
    bool succeeded = client_is_alone(batch->plan->client) ? put_directly(&scope, batch)
                                                          : put_by_request(&scope, batch);
    if (!succeeded) {
        scope_set_error(batch->plan->scope, scope.error.type,
                        "stopped after writing %" PRId64 " items to %.*s: %.*s",
                        batch->target->written, SLICE_FORMAT(batch->target->schema.name),
                        SLICE_FORMAT(scope.error.message));
    }
    scope_free(&scope);
    batch->target->written += (int64_t)batch->count;
    batch->done += (int64_t)batch->count;
    batch->count = batch->bytes = 0;
    progress_show(&batch->progress, batch->done, batch->done);
    return succeeded;
}

/* The items of a model have no line. */
static void print_place(const Plan *plan, const Sorted *entry, const char *then)
{
    (void)fputs(plan_source(plan, entry->source)->path, stderr);
    if (entry->line > 0) {
        (void)fprintf(stderr, ", line %" PRId64, entry->line);
    }
    (void)fputs(then, stderr);
}

static void report_overwrite(Batch *batch, const Sorted *earlier, const Sorted *later)
{
    if (batch->target->overwritten++ < REPORTED_OVERWRITES) {
        progress_clear(&batch->progress);
        print_place(batch->plan, later, ": has the key of ");
        print_place(batch->plan, earlier, ", and overwrites it\n");
    }
}

static bool write_items(Batch *batch)
{
    size_t most =
        client_is_alone(batch->plan->client) ? DIRECTORY_BATCH_ITEMS : REQUEST_BATCH_ITEMS;
    Sorted next;
    TRY(batch->entries = NEW(batch->plan->scope, StoreEntry, most));
    for (bool more = sorter_next(batch->plan->sorter, &next); more;) {
        Sorted entry = next;
        more = sorter_next(batch->plan->sorter, &next);
        bool table_goes_on = more && next.group == entry.group;
        batch->target = plan_target(batch->plan, entry.group);
        if (table_goes_on && slice_equals(next.key, entry.key)) {
            report_overwrite(batch, &entry, &next);
            continue;
        }
        batch->entries[batch->count++] = (StoreEntry){entry.key, entry.value};
        batch->bytes += entry.value.length;
        TRY((table_goes_on && batch->count < most && batch->bytes < BATCH_BYTES) || flush(batch));
    }
    return true;
}

static void report(const Target *target)
{
    printf("%.*s: %s %" PRId64 " item%s", SLICE_FORMAT(target->schema.name),
           target->exists ? "existed, loaded" : "created, loaded", target->written,
           target->written == 1 ? "" : "s");
    if (target->overwritten > 0) {
        printf("; %" PRId64 " more overwritten by later ones with the same key",
               target->overwritten);
    }
    putchar('\n');
}

bool plan_write(Plan *plan)
{
    size_t count = BUFFER_COUNT(&plan->targets, Target);
    TRY(count > 0 || invalid(plan->scope, "found no table and no item to load"));
    for (size_t i = 0; i < count; i++) {
        const Target *target = plan_target(plan, i);
        TRY(target->exists || schema_create(plan->scope, plan->client, &target->schema, stderr));
    }
    Batch batch = {plan, .progress = progress_begin("Writing", plan->items)};
    bool succeeded = write_items(&batch);
    progress_clear(&batch.progress);
    for (size_t i = 0; succeeded && i < count; i++) {
        report(plan_target(plan, i));
    }
    return succeeded;
}
