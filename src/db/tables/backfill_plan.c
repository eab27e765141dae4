#include "db/tables/backfill_plan.h"

#include "base/heap.h"
#include "db/tables/index.h"
#include "db/tables/tables.h"

#include <stdlib.h>

/* A stretch ends at either. Its items should still be in the page cache when their turn comes. */
#define STRETCH_MAX_MEMORY (64 * MEGABYTE)
#define STRETCH_MAX_BYTES (1024 * MEGABYTE)

typedef struct {
    Slice entry_key; /* Ends with the item's key. */
    uint32_t item_key_length;
    uint32_t item_length;
} Planned;

/* What is left of one reading's items, in order. */
typedef struct {
    const Planned *next;
    const Planned *end;
} Run;

typedef struct {
    Heap runs; /* Sorting all items at once would keep clients off this core for too long. */
    Space table_space;
    Slice unread; /* Where the table goes on. */
    size_t bytes_read;
    bool ends_table;
    bool is_read;
} Plan;

/* One transaction's share of the reading. */
typedef struct {
    const Job *job;
    Slice start;

    /* Out. */
    Buffer items;
    Space table_space;
    Slice end;
    size_t bytes;
    bool ends_table;
} Reading;

bool backfill_subject(Transaction *transaction, const Job *job, const Table **table,
                      const Index **index)
{
    TRY(table_look_up(transaction, job->subject, table));
    *index = *table ? table_index_in(*table, job->space) : NULL;
    return true;
}

/* Absent if the item has no entry. A vector is slow to pack and nearly fills a page wherever it
 * goes, so those keep the table's order. */
static bool place_of(Scope *scope, const Table *table, const Index *index, StoreEntry stored,
                     Slice *key)
{
    Record item;
    IndexEntry entry = {.key = stored.key};
    TRY(record_open(scope, stored.value, &item));
    TRY(index->kind == INDEX_VECTOR || index_entry(scope, table, index, stored.key, &item, &entry));
    *key = entry.key;
    return true;
}

static bool read_page(Transaction *transaction, void *context)
{
    Reading *reading = context;
    Scope *scope = transaction->scope;
    *reading = (Reading){reading->job, reading->start, buffer_in(scope), .ends_table = true};
    const Table *table;
    const Index *index;
    TRY(backfill_subject(transaction, reading->job, &table, &index));
    if (!index) {
        return true;
    }
    Job walk = *reading->job;
    walk.position = reading->start;
    StorePage page;
    TRY(job_next_page(transaction, &walk, table->primary.space, &page));
    for (const StoreEntry *stored = page.entries; stored < page.entries + page.count; stored++) {
        Planned planned = {.item_key_length = (uint32_t)stored->key.length,
                           .item_length = (uint32_t)stored->value.length};
        TRY(place_of(scope, table, index, *stored, &planned.entry_key));
        if (planned.entry_key.data) {
            BUFFER_PUSH(&reading->items, planned);
        }
        reading->bytes += stored->value.length;
    }
    reading->table_space = table->primary.space;
    reading->end = walk.position;
    reading->ends_table = page.complete;
    return !reading->items.failed;
}

static int compare_planned(const void *a, const void *b)
{
    return slice_compare(((const Planned *)a)->entry_key, ((const Planned *)b)->entry_key);
}

static bool run_precedes(const void *a, const void *b)
{
    return compare_planned(((const Run *)a)->next, ((const Run *)b)->next) < 0;
}

static bool add_run(Scope *scope, Plan *plan, const Buffer *items)
{
    size_t count = BUFFER_COUNT(items, Planned);
    Planned *kept;
    TRY(kept = scope_take(scope, items->length));
    memcpy(kept, items->data, items->length);
    qsort(kept, count, sizeof *kept, compare_planned);
    for (size_t i = 0; i < count; i++) {
        TRY(scope_copy(scope, kept[i].entry_key, &kept[i].entry_key));
    }
    heap_push(&plan->runs, &(Run){kept, kept + count});
    return !plan->runs.elements.failed;
}

static bool add_to_plan(Scope *scope, Plan *plan, const Reading *reading)
{
    plan->table_space = reading->table_space;
    plan->bytes_read += reading->bytes;
    plan->ends_table = reading->ends_table;
    return (reading->items.length == 0 || add_run(scope, plan, &reading->items)) &&
           scope_copy(scope, reading->end, &plan->unread);
}

static bool extend(const Task *reader, const Job *job, Plan *plan)
{
    Scope *memory = &job->memory->scope;
    Reading reading = {.job = job, .start = plan->unread.data ? plan->unread : job->position};
    TRY(task_run_like(reader, read_page, &reading));
    TRY(add_to_plan(memory, plan, &reading) || fail_as(reader->scope, memory));
    plan->is_read = plan->ends_table || memory->arena.used >= STRETCH_MAX_MEMORY ||
                    plan->bytes_read >= STRETCH_MAX_BYTES;
    return true;
}

static const Planned *take_least(Plan *plan)
{
    Run run = *(const Run *)heap_least(&plan->runs);
    const Planned *least = run.next++;
    heap_replace_least(&plan->runs, run.next < run.end ? &run : NULL);
    return least;
}

static bool take_portion(const Task *reader, Plan *plan, Portion *portion)
{
    TRY(portion->items = NEW(reader->scope, StoreLookup, reader->step.items));
    size_t bytes = 0;
    while (heap_least(&plan->runs) && portion->count < reader->step.items &&
           bytes <= reader->step.bytes) {
        const Planned *next = take_least(plan);
        Slice key = slice_from(next->entry_key, next->entry_key.length - next->item_key_length);
        portion->items[portion->count++].key = (StoreKey){plan->table_space, key};
        bytes += next->item_length;
    }
    if (!heap_least(&plan->runs)) {
        portion->next_stretch = plan->unread;
        portion->ends_table = plan->ends_table;
    }
    return true;
}

static bool is_used_up(const Plan *plan)
{
    return plan->is_read && !heap_least(&plan->runs);
}

bool backfill_plan_portion(const Task *reader, Job *job)
{
    JobMemory *memory = job->memory;
    Plan *plan = memory->state;
    if (!plan || is_used_up(plan)) {
        job_memory_clear(memory);
        TRY((memory->state = plan = NEW(&memory->scope, Plan, 1)) || out_of_memory(reader->scope));
        plan->runs = (Heap){buffer_in(&memory->scope), sizeof(Run), run_precedes};
    }
    Portion *portion;
    TRY(job->prepared = portion = NEW(reader->scope, Portion, 1));
    TRY(plan->is_read || extend(reader, job, plan));
    return !plan->is_read || take_portion(reader, plan, portion);
}
