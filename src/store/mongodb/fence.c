#include "store/mongodb/fence.h"

#define FREEZE_MILLISECONDS 1000
#define CLOSE_MILLISECONDS 3000

/* By how much the clocks of MongoDB's machines may differ. */
#define CLOCK_MARGIN_MILLISECONDS 500

#define RENEWAL_PERIOD (FREEZE_MILLISECONDS * MILLISECOND / 2)

#define IS_QUIET "{'$lt': ['$thawed_until', '$$NOW']}"
#define IS_OPEN "{'$lt': ['$closed_until', '$$NOW']}"

/* Whoever relies on the fence being open cancels a closure that has lapsed. */
#define CANCEL_LAPSED_CLOSURE "'closer': {'$cond': [" IS_OPEN ", 0, '$closer']}"

static bool version_in(Attempt *attempt, const bson_t *schema, uint64_t *version)
{
    *version = (uint64_t)document_number(schema, "version");
    return *version || fail(attempt->base.scope, ERROR_DAMAGED, "The store has been removed");
}

static bool read_version(Attempt *attempt, ReadLevel level, uint64_t *version)
{
    OWNED bson_t *filter = filter_of_address(SCHEMA_ADDRESS);
    OWNED bson_t *schema = NULL;
    TRY(command_find_one(attempt, (Find){filter, .level = level}, &schema));
    return version_in(attempt, schema, version);
}

/* Gives the attempt a view, frozen if the schema is quiet. */
static bool freeze(Attempt *attempt)
{
    Time start = clock_monotonic();
    OWNED bson_t *schema = NULL;
    TRY(command_modify(attempt, SCHEMA_ADDRESS, false, &schema,
                       "{'granted': " IS_QUIET ", " CANCEL_LAPSED_CLOSURE ","
                       " 'frozen_until': {'$max': ['$frozen_until',"
                       "     {'$cond': [" IS_QUIET ", {'$add': ['$$NOW', %d]}, null]}]}}",
                       FREEZE_MILLISECONDS));
    TRY(version_in(attempt, schema, &attempt->view.version));
    if (document_number(schema, "granted")) {
        attempt->view.trusted_until = start + FREEZE_MILLISECONDS * MILLISECOND;
        attempt->view.frozen_until = document_number(schema, "frozen_until");
        pthread_mutex_lock(&attempt->store->lock);
        attempt->store->view = attempt->view;
        pthread_mutex_unlock(&attempt->store->lock);
    }
    return true;
}

bool fence_view(Attempt *attempt)
{
    if (attempt->view.version) {
        return true;
    }
    MongodbStore *store = attempt->store;
    Time now = clock_monotonic();
    pthread_mutex_lock(&store->lock);
    SchemaView shared = store->view;
    bool should_renew = now >= store->next_renewal && !store->base.read_only;
    if (should_renew) {
        store->next_renewal = now + RENEWAL_PERIOD;
    }
    pthread_mutex_unlock(&store->lock);

    if (should_renew) {
        return freeze(attempt);
    }
    if (now < shared.trusted_until) {
        attempt->view = shared;
        return true;
    }
    /* A write's version is checked when it ends. */
    bool may_be_old = attempt->base.writes || attempt->consistency == STORE_EACH_RECENT;
    return read_version(attempt, may_be_old ? READ_MAJORITY : READ_LINEARIZABLE,
                        &attempt->view.version);
}

bool fence_is_frozen(const Attempt *attempt)
{
    return clock_monotonic() < attempt->view.trusted_until;
}

bool fence_confirm(Attempt *attempt)
{
    uint64_t version = attempt->view.version;
    TRY(!version || fence_is_frozen(attempt) || read_version(attempt, READ_LINEARIZABLE, &version));
    return version == attempt->view.version || attempt_conflicts(attempt);
}

static Visit delete_guard(void *batch, const bson_t *guard)
{
    Address address = {document_id(guard), document_number(guard, "p")};
    OWNED bson_t *filter = filter_of_address(address);
    batch_delete_one(batch, filter);
    return VISIT_NEXT;
}

/* One by one, because a delete of many can miss documents that are moving between shards. */
static bool delete_guards(Attempt *attempt)
{
    const char first[] = {KIND_GUARD, '\0'};
    OWNED bson_t *filter = filter_of_kind_from(slice_of(first));
    Batch batch = {.attempt = attempt};
    return batch_finish(&batch, command_find(attempt, (Find){filter, .level = READ_LINEARIZABLE},
                                             delete_guard, &batch));
}

#define MAY_CLOSE "{'$and': [" IS_OPEN ", {'$lt': [{'$add': ['$frozen_until', %d]}, '$$NOW']}]}"

bool fence_close(Attempt *attempt)
{
    int64_t closer = new_stamp(attempt);
    OWNED bson_t *schema = NULL;
    TRY(command_modify(attempt, SCHEMA_ADDRESS, false, &schema,
                       "{'thawed_until': {'$add': ['$$NOW', %d]},"
                       " 'closer': {'$cond': [" MAY_CLOSE ", " JSON_LONG ", '$closer']},"
                       " 'closed_until': {'$cond': [" MAY_CLOSE
                       ", {'$add': ['$$NOW', %d]}, '$closed_until']}}",
                       THAW_MILLISECONDS, CLOCK_MARGIN_MILLISECONDS, closer,
                       CLOCK_MARGIN_MILLISECONDS, CLOSE_MILLISECONDS));
    uint64_t version;
    TRY(version_in(attempt, schema, &version));
    TRY(document_number(schema, "closer") == closer || attempt_conflicts(attempt));
    attempt->closer = closer;
    TRY(!attempt->view.version || attempt->view.version == version || attempt_conflicts(attempt));
    attempt->view = (SchemaView){.version = version};
    return delete_guards(attempt);
}

static void add_reopening(Attempt *attempt, Batch *batch, uint64_t version)
{
    OWNED bson_t *filter = filter_of_address(SCHEMA_ADDRESS);
    BSON_APPEND_INT64(filter, "closer", attempt->closer);
    OWNED bson_t *fields = BCON_NEW("closer", BCON_INT32(0), "closed_until", BCON_DATE_TIME(0));
    if (version) {
        BSON_APPEND_INT64(fields, "version", (int64_t)version);
    }
    OWNED bson_t *update = BCON_NEW("$set", BCON_DOCUMENT(fields));
    batch_update(batch, filter, update, false);
}

bool fence_reopen(Attempt *attempt)
{
    Batch batch = {.attempt = attempt};
    add_reopening(attempt, &batch, 0);
    return batch_finish(&batch, true);
}

static bool address_of_guard(Attempt *attempt, Address *address)
{
    StoreKey guard = {.space = attempt->connection->guard};
    return address_of(attempt->base.scope, KIND_GUARD, guard, address);
}

/* The guard comes first: a closure that begins after the check is then sure to find it. */
static bool make_guard(Attempt *attempt)
{
    Connection *connection = attempt->connection;
    connection->guarded_version = 0;
    connection->guard = (uint64_t)new_stamp(attempt);
    Address address;
    OWNED bson_t *guard = NULL;
    TRY(address_of_guard(attempt, &address));
    TRY(command_modify(attempt, address, true, &guard, "{}"));

    OWNED bson_t *schema = NULL;
    TRY(command_modify(attempt, SCHEMA_ADDRESS, false, &schema, "{" CANCEL_LAPSED_CLOSURE "}"));
    TRY(document_number(schema, "closer") == 0 || attempt_conflicts(attempt));
    TRY(version_in(attempt, schema, &connection->guarded_version));
    return connection->guarded_version == attempt->view.version || attempt_conflicts(attempt);
}

bool fence_prepare(Attempt *attempt)
{
    if (attempt->closer || !attempt->view.version) {
        return true;
    }
    if (attempt->new_version) {
        return fence_close(attempt);
    }
    return attempt->connection->guarded_version == attempt->view.version || make_guard(attempt);
}

bool fence_add_check(Attempt *attempt, Batch *batch)
{
    if (attempt->closer) {
        add_reopening(attempt, batch, attempt->new_version);
    } else if (attempt->view.version) {
        Address address;
        TRY(address_of_guard(attempt, &address));
        batch_lock(batch, address, false);
    }
    return true;
}
