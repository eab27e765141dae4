#include "db/items/read.h"

#include "db/core/faults.h"
#include "db/items/lag.h"
#include "db/schema/key.h"
#include "db/schema/key_range.h"
#include "db/tables/change.h"
#include "expr/condition.h"

/* A placeholder lets a small request repeat a long name a thousand times. */
#define LISTED_NAMES_MAX_LENGTH (64 * KILOBYTE)

bool read_choose_index(Scope *scope, const Table *table, Slice name, Consistency consistency,
                       const Index **index)
{
    *index = name.data ? table_index_named(table, name) : &table->primary;
    if (!*index) {
        return invalid(scope, "The table does not have the specified index: %.*s",
                       SLICE_FORMAT(name));
    }
    if ((*index)->kind == INDEX_GLOBAL && consistency != READ_EVENTUAL) {
        return invalid(scope, "Consistent reads are not supported on global secondary indexes");
    }
    if ((*index)->status == STATUS_CREATING) {
        return invalid(scope, "Cannot read from backfilling global secondary index: %.*s",
                       SLICE_FORMAT(name));
    }
    return true;
}

typedef struct {
    Transaction *transaction;
    const Read *read;
    Page *page;
    Buffer unprojected; /* Names that the index lacks, as a message lists them. */
    size_t limit;
    bool filter_fetches;
    bool delivery_fetches;
} Reader;

/* Planning */

static bool survey_path(void *context, Path path)
{
    Reader *reader = context;
    const Read *read = reader->read;
    if (reader->unprojected.length < LISTED_NAMES_MAX_LENGTH &&
        !index_projects(read->table, read->index, path.steps[0].name)) {
        buffer_append_text(&reader->unprojected, reader->unprojected.length ? ", " : "");
        buffer_append(&reader->unprojected, path.steps[0].name);
    }
    return !reader->unprojected.failed &&
           key_check_path(reader->transaction->scope, read->table, path);
}

/* A local index can fetch what it lacks from the table. A global one cannot. */
static bool plan_delivery(Reader *reader)
{
    const Read *read = reader->read;
    Scope *scope = reader->transaction->scope;
    for (size_t i = 0; read->projection && i < read->projection->count; i++) {
        TRY(survey_path(reader, read->projection->paths[i]));
    }
    bool lacks_all = read->needs_whole_items && read->index->projection != PROJECT_ALL;
    reader->delivery_fetches = lacks_all || reader->unprojected.length > 0;
    if (!reader->delivery_fetches || read->index->kind == INDEX_LOCAL) {
        return true;
    }
    return invalid(scope, INVALID_PARAMETER "Global secondary index %.*s does not project [%.*s]",
                   SLICE_FORMAT(read->index->name),
                   SLICE_FORMAT(buffer_slice(&reader->unprojected)));
}

static bool plan_filter(Reader *reader)
{
    const Read *read = reader->read;
    reader->unprojected.length = 0;
    TRY(!read->filter || node_each_path(read->filter, survey_path, reader));
    bool lacks_some = reader->unprojected.length > 0;
    reader->filter_fetches = lacks_some && read->index->kind == INDEX_LOCAL;
    if (lacks_some && !reader->filter_fetches && read->is_keyed) {
        return invalid(
            reader->transaction->scope,
            INVALID_PARAMETER
            "Secondary index %.*s does not project one or more filter attributes: [%.*s]",
            SLICE_FORMAT(read->index->name), SLICE_FORMAT(buffer_slice(&reader->unprojected)));
    }
    return true;
}

/* Reading */

static bool fetch(Reader *reader, Record *entry, Record **item)
{
    Transaction *transaction = reader->transaction;
    const Table *table = reader->read->table;
    Slice key;
    TRY(key_of_item(transaction->scope, table, entry, &key));
    TRY(item_load(transaction, table, key, item));
    if (!*item) {
        return fail(transaction->scope, ERROR_DAMAGED, "An index entry has no item");
    }
    return capacity_charge(transaction, table, &table->primary, false,
                           read_units((*item)->size, reader->read->consistency));
}

static bool take(Reader *reader, Record *entry)
{
    const Read *read = reader->read;
    Page *page = reader->page;
    Record *item = entry;
    page->scanned++;
    page->size += entry->size;
    if (reader->filter_fetches || reader->delivery_fetches) {
        TRY(fetch(reader, entry, &item));
        page->fetched_size += item->size;
    }
    bool passes = true;
    TRY(!read->filter || condition_holds(reader->transaction->scope, read->filter, item, &passes));
    page->count += passes;
    return !passes || !read->deliver ||
           read->deliver(read->context, reader->delivery_fetches ? item : entry);
}

static Visit visit(void *context, StoreEntry stored)
{
    Reader *reader = context;
    Scope *scope = reader->transaction->scope;
    Page *page = reader->page;
    if (!record_open(scope, stored.value, &page->last) || !take(reader, &page->last)) {
        return VISIT_FAILED;
    }
    if (page->scanned < reader->limit && page->size + page->fetched_size < PAGE_MAX_SIZE) {
        return VISIT_NEXT;
    }
    page->stopped = true;
    return scope_copy(scope, stored.key, &page->last_key) ? VISIT_STOP : VISIT_FAILED;
}

static bool scan(Reader *reader, const StoreRange *range)
{
    const Read *read = reader->read;
    return is_lagging(reader->transaction, read->table, read->consistency)
               ? lag_scan(reader->transaction, read->table, read->index, range, visit, reader)
               : store_scan(reader->transaction->store, range, visit, reader);
}

bool read_page(Transaction *transaction, const Read *read, Page *page)
{
    Reader reader = {transaction, read, page, .unprojected = buffer_in(transaction->scope)};
    TRY(plan_delivery(&reader) && plan_filter(&reader));
    bool is_in_one_partition = read->index->kind == INDEX_PRIMARY && read->is_keyed;
    Slice start = is_in_one_partition ? read->range.low : (Slice){0};
    TRY(capacity_admit_read(transaction, read->table, read->index, start));
    reader.limit = fault_page_limit(transaction, read->limit);

    StoreRange range = read->range;
    range.expected = reader.limit == SIZE_MAX ? 0 : reader.limit - page->scanned;
    size_t size_before = page->size;
    TRY(store_range_is_empty(&range) || scan(&reader, &range));
    return capacity_charge(transaction, read->table, read->index, false,
                           read_units(page->size - size_before, read->consistency));
}
