#include "api/partiql/select.h"

#include "api/items/reply.h"
#include "api/partiql/binding.h"
#include "api/partiql/next_token.h"
#include "db/items/read.h"
#include "db/schema/key.h"
#include "db/schema/key_range.h"
#include "expr/condition.h"

typedef struct {
    Call *call;
    Transaction *transaction;
    Plan plan;
    Read read;
    Page page;
} Selection;

/* Checking */

typedef struct {
    const Read *read;
    Buffer names; /* As Attributes, since making a map of them drops repeats. */
} Unprojected;

static bool note_unprojected(void *context, Path path)
{
    Unprojected *found = context;
    Slice name = path.steps[0].name;
    if (!index_projects(found->read->table, found->read->index, name)) {
        Attribute attribute = {.name = name};
        BUFFER_PUSH(&found->names, attribute);
    }
    return !found->names.failed;
}

/* AWS minds only when the key stands beside the filter: not in a scan, nor within an OR. */
static bool check_filter(const Selection *selection)
{
    const Plan *plan = &selection->plan;
    const Index *index = selection->read.index;
    if (index->projection == PROJECT_ALL || plan->scans || !plan->filter ||
        plan->filter->kind == NODE_OR) {
        return true;
    }
    Scope *scope = selection->call->scope;
    Unprojected found = {&selection->read, buffer_in(scope)};
    Value names;
    TRY(node_each_path(plan->filter, note_unprojected, &found));
    TRY(value_make_map(scope, BUFFER_ELEMENTS(&found.names, Attribute),
                       BUFFER_COUNT(&found.names, Attribute), &names));
    Buffer list = buffer_in(scope);
    for (size_t i = 0; i < names.count; i++) {
        buffer_format(&list, "%s%.*s", i ? ", " : "", SLICE_FORMAT(names.attributes[i].name));
    }
    return names.count == 0 ||
           invalid(scope,
                   INVALID_PARAMETER
                   "Secondary index %.*s does not project one or more filter attributes: [%.*s]",
                   SLICE_FORMAT(index->name), SLICE_FORMAT(buffer_slice(&list)));
}

static bool check_index(Scope *scope, const Read *read)
{
    if (read->index->kind == INDEX_GLOBAL && read->consistency != READ_EVENTUAL) {
        return invalid(scope,
                       "Strongly consistent read is not supported on Global Secondary Indexes");
    }
    const Index *readable;
    return read_choose_index(scope, read->table, read->index->name, read->consistency, &readable);
}

/* Reading */

/* The filter is applied here because, unlike a Query's, it never causes a fetch from the table. */
static bool deliver(void *context, Record *item)
{
    Selection *selection = context;
    Call *call = selection->call;
    bool passes = true;
    TRY(!selection->plan.filter ||
        condition_holds(call->scope, selection->plan.filter, item, &passes));
    return !passes || reply_item(call, NULL, selection->read.projection, item);
}

static bool is_one_item(const Index *index, const KeyRead *key)
{
    return index->kind == INDEX_PRIMARY && key->count == index->key.count &&
           key->conditions[key->count - 1].comparison == NODE_EQUAL;
}

static bool read_one_item(Selection *selection, const KeyRead *key)
{
    Scope *scope = selection->call->scope;
    const Read *read = &selection->read;
    Page *page = &selection->page;
    Get get = {read->table, .projection = read->projection, .consistency = read->consistency};
    KeyValues values = {{key->conditions[0].value, key->conditions[1].value}};
    TRY(key_check_values(scope, &read->index->key, &values));
    TRY(key_encode_item(scope, read->table, &values, &get.key));
    TRY(get_item(selection->transaction, &get));
    if (get.outcome != GET_FOUND) {
        return true;
    }
    page->last = get.item;
    page->size += get.item.size;
    page->stopped = ++page->scanned >= read->limit || page->size >= PAGE_MAX_SIZE;
    return deliver(selection, &get.item);
}

static Visit note_any(void *found, StoreEntry entry)
{
    (void)entry;
    *(bool *)found = true;
    return VISIT_STOP;
}

/* Looking ahead spares the client a page that would be empty, and its cost. */
static bool has_more(Selection *selection, bool *found)
{
    StoreRange rest = selection->read.range;
    key_range_resume(&rest, selection->page.last_key);
    rest.expected = 1;
    return store_scan(selection->transaction->store, &rest, note_any, found);
}

/* `key` is NULL for a scan. Leaves in `after` where to go on, or nothing if the range is done. */
static bool read_range(Selection *selection, const KeyRead *key, Slice *after)
{
    Scope *scope = selection->call->scope;
    Read *read = &selection->read;
    KeyRead copy = key ? *key : (KeyRead){0};
    TRY(key ? key_range_of_conditions(scope, read->index,
                                      &(KeyConditions){copy.conditions, copy.count}, &read->range)
            : key_range_of_segment(scope, read->index, 0, 1, &read->range));
    read->range.backward = selection->plan.backward;
    if (after->length > 0) {
        TRY(key_range_holds(&read->range, *after) || invalid(scope, INVALID_TOKEN));
        key_range_resume(&read->range, *after);
    }
    TRY(read_page(selection->transaction, read, &selection->page));
    bool goes_on = false;
    TRY(!selection->page.stopped || has_more(selection, &goes_on));
    *after = goes_on ? selection->page.last_key : (Slice){0};
    return true;
}

static bool read_from(Selection *selection, size_t count, Position *position)
{
    const Read *read = &selection->read;
    if (count == 0) { /* A clause that no key can match still costs a read. */
        return capacity_charge(selection->transaction, read->table, read->index, false,
                               read_units(0, read->consistency));
    }
    while (position->read < count && !selection->page.stopped) {
        const KeyRead *key = selection->plan.scans ? NULL : &selection->plan.reads[position->read];
        if (key && is_one_item(read->index, key)) {
            TRY(position->after.length == 0 || invalid(selection->call->scope, INVALID_TOKEN));
            TRY(read_one_item(selection, key));
        } else {
            TRY(read_range(selection, key, &position->after));
        }
        position->read += position->after.length == 0;
    }
    return true;
}

bool select_page(Call *call, Transaction *transaction, const StatementRequest *request)
{
    const Table *table;
    const Index *index;
    TRY(statement_open(call, transaction, &request->statement, &table, &index));
    Selection selection = {call, transaction,
                           .read = {table, index, .consistency = request->consistency,
                                    .projection = request->statement.projection, .deliver = deliver,
                                    .context = &selection}};
    KeyNames key = key_names_of(index);
    Position position;
    TRY(check_index(call->scope, &selection.read));
    TRY(plan_select(call->scope, &request->statement, &key, &selection.plan));
    TRY(check_filter(&selection) && next_token_read(call, &request->parameters, index, &position));
    size_t asked = (size_t)json_integer(json_member(call->body, "Limit"), INT64_MAX);
    size_t affordable = condition_item_limit(selection.plan.filter);
    selection.read.limit = asked < MIN(affordable, INT32_MAX) ? asked : affordable;

    size_t count = selection.plan.scans ? 1 : selection.plan.count;
    json_open_array(&call->reply, "Items");
    TRY(read_from(&selection, count, &position));
    json_close_array(&call->reply);
    return position.read >= count ||
           (reply_last_key(call, table, index, &selection.page.last) &&
            next_token_write(call, &request->parameters, index, position));
}
