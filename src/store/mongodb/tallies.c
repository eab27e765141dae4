/* Tallies stay out of transactions, where they would make every write to a space conflict. A write
 * sends its changes after its commit. A busy server instead sums them, and sends them ten times a
 * second. Either way, changes are lost if the server dies or is cut off before it has sent them. */
#include "base/log.h"
#include "store/mongodb/operations.h"

#include <stdlib.h>

#define FLUSH_PERIOD (100 * MILLISECOND)

static StoreKey name_of(const TallyChange *change)
{
    return (StoreKey){change->space, {change->name, change->name_length}};
}

static int compare_names(StoreKey a, StoreKey b)
{
    return a.space != b.space ? (a.space > b.space) - (a.space < b.space)
                              : slice_compare(a.bytes, b.bytes);
}

static int compare_changes(const void *a, const void *b)
{
    return compare_names(name_of(a), name_of(b));
}

static void add(Tally *sum, Tally change)
{
    sum->count += change.count;
    sum->bytes += change.bytes;
}

bool mongodb_add_to_tally(StoreTransaction *base, StoreKey name, Tally change)
{
    TallyChange entry = {name.space, name.bytes.length, .change = change};
    if (name.bytes.length) {
        memcpy(entry.name, name.bytes.data, name.bytes.length);
    }
    Buffer *changes = &attempt_of(base)->tally_changes;
    BUFFER_PUSH(changes, entry);
    return !changes->failed;
}

Tally tally_of_document(const bson_t *document)
{
    return (Tally){document_number(document, "count"), document_number(document, "bytes")};
}

bool mongodb_get_tally(StoreTransaction *base, StoreKey name, Tally *tally)
{
    Attempt *attempt = attempt_of(base);
    Address address;
    TRY(address_of(base->scope, KIND_TALLY, name, &address));
    OWNED bson_t *filter = filter_of_address(address);
    OWNED bson_t *document = NULL;
    TRY(command_find_one(attempt, (Find){filter, .level = READ_MAJORITY}, &document));
    *tally = tally_of_document(document);
    const TallyChange *own = BUFFER_ELEMENTS(&attempt->tally_changes, TallyChange);
    for (size_t i = 0; i < BUFFER_COUNT(&attempt->tally_changes, TallyChange); i++) {
        if (compare_names(name_of(&own[i]), name) == 0) {
            add(tally, own[i].change);
        }
    }
    return true;
}

/* Leaves one change for each name, and returns how many that is. */
static size_t sum_by_name(TallyChange *changes, size_t count)
{
    qsort(changes, count, sizeof *changes, compare_changes);
    size_t last = 0;
    for (size_t i = 1; i < count; i++) {
        if (compare_changes(&changes[last], &changes[i]) == 0) {
            add(&changes[last].change, changes[i].change);
        } else {
            changes[++last] = changes[i];
        }
    }
    return last + 1;
}

static bool add_increments(Batch *batch, const TallyChange *changes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Address address;
        TRY(address_of(batch->attempt->base.scope, KIND_TALLY, name_of(&changes[i]), &address));
        OWNED bson_t *filter = filter_of_address(address);
        OWNED bson_t *update = BCON_NEW("$inc", "{", "count", BCON_INT64(changes[i].change.count),
                                        "bytes", BCON_INT64(changes[i].change.bytes), "}");
        batch_update(batch, filter, update, true);
    }
    return true;
}

/* Of two flushes that both create a tally, one is refused and goes again. */
static bool send_changes(Attempt *attempt, const TallyChange *changes, size_t count)
{
    Buffer outrun = buffer_in(attempt->base.scope);
    Batch first = {attempt, .outrun = &outrun};
    if (batch_finish(&first, add_increments(&first, changes, count))) {
        return true;
    }
    Batch second = {.attempt = attempt};
    bool is_added = outrun.length > 0;
    for (size_t i = 0; is_added && i < BUFFER_COUNT(&outrun, size_t); i++) {
        is_added = add_increments(&second, &changes[BUFFER_ELEMENTS(&outrun, size_t)[i]], 1);
    }
    return batch_finish(&second, is_added);
}

void tallies_flush(Attempt *attempt, Slice committed, bool is_busy)
{
    MongodbStore *store = attempt->store;
    Time now = clock_monotonic();
    Scope memory = {0};
    Buffer changes = {0};
    pthread_mutex_lock(&store->lock);
    buffer_append(&store->tally_changes, committed);
    if (!is_busy || now >= store->next_tally_flush) {
        memory = store->tally_scope;
        changes = store->tally_changes;
        store->tally_scope = (Scope){0};
        store->tally_changes = buffer_in(&store->tally_scope);
        store->next_tally_flush = now + FLUSH_PERIOD;
    }
    pthread_mutex_unlock(&store->lock);

    TallyChange *list = BUFFER_ELEMENTS(&changes, TallyChange);
    size_t count = BUFFER_COUNT(&changes, TallyChange);
    if (count && !send_changes(attempt, list, sum_by_name(list, count))) {
        log_line(LOG_WARNING, "counts of items and bytes may have missed some recent writes");
    }
    scope_free(&memory);
}
