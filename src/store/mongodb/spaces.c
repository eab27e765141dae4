/* Finding and dropping whole spaces, and leases. */
#include "store/mongodb/operations.h"

#define DROP_DOCUMENTS 1000

typedef struct {
    Scope *scope;
    Slice last_id;
} Doomed;

static Visit note_last(void *context, const bson_t *document)
{
    Doomed *doomed = context;
    return scope_copy(doomed->scope, document_id(document), &doomed->last_id) ? VISIT_NEXT
                                                                              : VISIT_FAILED;
}

static bool doom_some(Attempt *attempt, const StoreRange *range, bool *empty)
{
    Doomed doomed = {.scope = attempt->base.scope};
    Span span;
    TRY(span_of(doomed.scope, range, &span));
    OWNED bson_t *filter = filter_of_span(span);
    Find find = {filter, READ_LINEARIZABLE, .order = 1, .limit = DROP_DOCUMENTS,
                 .without_values = true};
    TRY(command_find(attempt, find, note_last, &doomed));
    if (doomed.last_id.data) {
        *empty = false;
        TRY(span_end_at(doomed.scope, &span, doomed.last_id, false));
        BUFFER_PUSH(&attempt->dropped_spans, span);
    } else if (!range->tallies) {
        /* A write that has yet to hear of the drop may still add a key. */
        SeenSpan nothing = {span, 0};
        BUFFER_PUSH(&attempt->seen_spans, nothing);
    }
    return !attempt->dropped_spans.failed && !attempt->seen_spans.failed;
}

/* No one uses a space that is being dropped, so its documents need no transaction. */
bool mongodb_drop_space(StoreTransaction *base, Space space, bool *empty)
{
    *empty = true;
    return doom_some(attempt_of(base), &(StoreRange){.space = space}, empty) &&
           doom_some(attempt_of(base), &(StoreRange){.space = space, .tallies = true}, empty);
}

void drops_apply(Attempt *attempt)
{
    const Span *spans = BUFFER_ELEMENTS(&attempt->dropped_spans, Span);
    for (size_t i = 0; i < BUFFER_COUNT(&attempt->dropped_spans, Span); i++) {
        OWNED bson_t *filter = filter_of_span(spans[i]);
        mongoc_collection_delete_many(attempt->connection->collection, filter, NULL, NULL, NULL);
    }
}

/* Lowers `best` to the first space from `first` on that has documents of that kind. */
static bool find_space_with(Attempt *attempt, Kind kind, Space first, Space *best, bool *found)
{
    Address start;
    TRY(address_of(attempt->base.scope, kind, (StoreKey){.space = first}, &start));
    OWNED bson_t *filter = filter_of_kind_from(start.id);
    Find find = {filter, .order = 1, .without_values = true};
    OWNED bson_t *document = NULL;
    TRY(read_begin(attempt, false, &find.level) && command_find_one(attempt, find, &document));
    if (!bson_empty(document)) {
        StoreKey key;
        TRY(key_of_id(attempt->base.scope, document_id(document), &key));
        *best = *found ? MIN(*best, key.space) : key.space;
        *found = true;
    }
    return true;
}

bool mongodb_find_space(StoreTransaction *base, Space *space, bool *found)
{
    Space first = *space;
    *found = false;
    return find_space_with(attempt_of(base), KIND_KEY, first, space, found) &&
           find_space_with(attempt_of(base), KIND_TALLY, first, space, found);
}

#define MAY_HOLD "{'$or': [{'$eq': ['$holder', " JSON_LONG "]}, {'$lt': ['$until', '$$NOW']}]}"

bool mongodb_lease(StoreTransaction *base, Slice name, Time duration, bool *granted)
{
    Attempt *attempt = attempt_of(base);
    int64_t self = attempt->store->identity;
    Address address;
    OWNED bson_t *lease = NULL;
    TRY(address_of(base->scope, KIND_LEASE, (StoreKey){SCHEMA_SPACE, name}, &address));
    TRY(command_modify(attempt, address, true, &lease,
                       "{'holder': {'$cond': [" MAY_HOLD ", " JSON_LONG ", '$holder']},"
                       " 'until': {'$cond': [" MAY_HOLD ", {'$add': ['$$NOW', " JSON_LONG
                       "]}, '$until']}}",
                       self, self, self, duration / MILLISECOND));
    *granted = document_number(lease, "holder") == self;
    return true;
}
