/* The promises of store.h on MongoDB. STATOR_TEST_STORES names one empty database twice, through
 * two routers, with a space between. */
#include "support/store_files.h"
#include "support/test.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    Store *stores[2];
} Servers;

static Servers open_servers(Scope *scope)
{
    Slice locations = slice_of(getenv("STATOR_TEST_STORES"));
    assert_non_null(locations.data);
    Servers servers;
    for (size_t i = 0; i < COUNT_OF(servers.stores); i++) {
        Slice location;
        MUST(scope, scope_copy(scope, slice_take_until(&locations, ' '), &location));
        servers.stores[i] = open_store(scope, location.data);
    }
    return servers;
}

static void close_servers(Servers servers)
{
    store_close(servers.stores[0]);
    store_close(servers.stores[1]);
}

TEST(the_store_matches_the_model)
{
    Servers servers = open_servers(scope);
    check_store_against_model(servers.stores[0], 100, 1, 600);
    close_servers(servers);
}

TEST(transfers_through_two_servers_are_serializable)
{
    Servers servers = open_servers(scope);
    check_concurrent_transfers(servers.stores, 2, 200, 60);
    close_servers(servers);
}

TEST(a_read_sees_what_another_router_just_wrote)
{
    Servers servers = open_servers(scope);
    for (size_t i = 0; i < 100; i++) {
        StoreKey key = numbered_key(scope, i);
        Slice value;
        MUST(scope, put_one(scope, servers.stores[i % 2], numbered_key(scope, 0), key.bytes));
        MUST(scope, get_one(scope, servers.stores[1 - i % 2], numbered_key(scope, 0), &value));
        assert_slice_equal(value, key.bytes.data);
    }
    close_servers(servers);
}

TEST(values_may_be_larger_than_a_document_if_they_compress)
{
    Servers servers = open_servers(scope);
    StoreKey key = {300, SLICE("large")};
    Slice large = repeated_byte(scope, '0', 40 * MEGABYTE);
    Slice value;
    MUST(scope, put_one(scope, servers.stores[0], key, large));
    MUST(scope, get_one(scope, servers.stores[1], key, &value));
    assert_true(slice_equals(value, large));

    uint64_t seed = 1;
    for (size_t i = 0; i < 17 * MEGABYTE; i++) {
        ((char *)large.data)[i] = (char)random_below(&seed, 256);
    }
    MUST_FAIL(scope, put_one(scope, servers.stores[0], key, large), ERROR_INTERNAL, "too large");
    close_servers(servers);
}

typedef struct {
    Scope *scope;
    Servers servers;
    size_t key_count;
    size_t runs;
    Slice seen;
} Overtaken;

static bool is_in_step(StoreTransaction *transaction, void *context)
{
    Overtaken *read = context;
    StoreKey key = {400, SLICE("moment")};
    Slice after;
    TRY(store_get(transaction, key, &read->seen));
    TRY(put_one(read->scope, read->servers.stores[0], key, SLICE("later")));
    TRY(store_get(transaction, key, &after));
    return !after.data || invalid(read->scope, "the read moved on");
}

TEST(a_read_keeps_its_moment)
{
    Overtaken read = {scope, .servers = open_servers(scope)};
    MUST(scope, in_store(scope, read.servers.stores[0], STORE_READ, is_in_step, &read));
    close_servers(read.servers);
}

/* Copies a key of the schema, which the other server changes just before the first commit. */
static bool copy_from_schema(StoreTransaction *transaction, void *context)
{
    Overtaken *write = context;
    StoreKey setting = {SCHEMA_SPACE, SLICE("setting")};
    TRY(store_get(transaction, setting, &write->seen));
    for (size_t i = 0; i < write->key_count; i++) {
        TRY(store_put(transaction, numbered_key(write->scope, i), write->seen));
    }
    return write->runs++ || put_one(write->scope, write->servers.stores[1], setting, SLICE("new"));
}

TEST(no_write_commits_having_seen_an_old_schema)
{
    Servers servers = open_servers(scope);
    for (size_t key_count = 1; key_count <= 2; key_count++) {
        StoreKey setting = {SCHEMA_SPACE, SLICE("setting")};
        MUST(scope, put_one(scope, servers.stores[1], setting, SLICE("old")));
        Overtaken write = {scope, servers, key_count, .runs = 1};
        MUST(scope, in_store(scope, servers.stores[0], STORE_WRITE, copy_from_schema, &write));
        write.runs = 0;
        MUST(scope, in_store(scope, servers.stores[0], STORE_WRITE, copy_from_schema, &write));
        Slice value;
        MUST(scope, get_one(scope, servers.stores[1], numbered_key(scope, 0), &value));
        assert_slice_equal(value, "new");
    }
    close_servers(servers);
}

typedef struct {
    Store *store;
    Space space;
    atomic_bool should_stop;
    atomic_size_t writes;
} Pest;

static bool pester(StoreTransaction *transaction, void *context)
{
    const Pest *pest = context;
    uint64_t version;
    return store_schema_version(transaction, &version) &&
           store_put(transaction, (StoreKey){pest->space, SLICE("busy")}, SLICE("again"));
}

static void *keep_pestering(void *context)
{
    Pest *pest = context;
    for (Scope scope = {0}; !pest->should_stop; scope_free(&scope)) {
        pest->writes += in_store(&scope, pest->store, STORE_WRITE, pester, pest);
    }
    return NULL;
}

/* Gives the pest time for two more writes, so that only stopping it lets this commit. */
static bool read_busy_range(StoreTransaction *transaction, void *context)
{
    const Pest *pest = context;
    StorePage page;
    TRY(store_collect(transaction, &(StoreRange){.space = pest->space}, SIZE_MAX, &page));
    for (size_t before = pest->writes, waits = 0; pest->writes < before + 2 && waits < 500;
         waits++) {
        usleep(1000);
    }
    return store_put(transaction, (StoreKey){501, SLICE("summary")}, SLICE("done"));
}

TEST(a_write_that_reads_a_busy_range_or_schema_gets_through)
{
    static const Space spaces[] = {500, SCHEMA_SPACE};
    Servers servers = open_servers(scope);
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        Pest pest = {servers.stores[1], .space = spaces[i]};
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, keep_pestering, &pest), 0);
        bool succeeded = in_store(scope, servers.stores[0], STORE_WRITE, read_busy_range, &pest);
        pest.should_stop = true;
        pthread_join(thread, NULL);
        MUST(scope, succeeded);
    }
    close_servers(servers);
}

typedef struct {
    Time duration;
    bool granted;
} Request;

static bool ask_for_lease(StoreTransaction *transaction, void *context)
{
    Request *request = context;
    return store_lease(transaction, SLICE("$job.1"), request->duration, &request->granted);
}

static bool gets_lease(Scope *scope, Store *store, Time duration)
{
    Request request = {.duration = duration};
    MUST(scope, in_store(scope, store, STORE_READ, ask_for_lease, &request));
    return request.granted;
}

TEST(a_lease_has_one_holder_until_it_lapses)
{
    Servers servers = open_servers(scope);
    assert_true(gets_lease(scope, servers.stores[0], HOUR));
    assert_false(gets_lease(scope, servers.stores[1], HOUR));
    assert_true(gets_lease(scope, servers.stores[0], MILLISECOND));
    usleep(20 * MILLISECOND);
    assert_true(gets_lease(scope, servers.stores[1], HOUR));
    assert_false(gets_lease(scope, servers.stores[0], HOUR));
    close_servers(servers);
}

#define NEW_TALLIES 100

static bool count_one(StoreTransaction *transaction, void *name)
{
    return store_add_to_tally(transaction, *(StoreKey *)name, (Tally){1, 0});
}

typedef struct {
    Store *store;
    pthread_barrier_t *together;
} Counter;

static void *count_each_once(void *context)
{
    const Counter *counter = context;
    for (size_t i = 0; i < NEW_TALLIES; i++) {
        Scope scope = {0};
        pthread_barrier_wait(counter->together);
        in_store(&scope, counter->store, STORE_WRITE, count_one, &(StoreKey){.space = 1000 + i});
        scope_free(&scope);
    }
    return NULL;
}

static bool sum_counts(StoreTransaction *transaction, void *sum)
{
    *(int64_t *)sum = 0;
    for (size_t i = 0; i < NEW_TALLIES; i++) {
        Tally tally;
        TRY(store_get_tally(transaction, (StoreKey){.space = 1000 + i}, &tally));
        *(int64_t *)sum += tally.count;
    }
    return true;
}

TEST(two_servers_that_start_a_tally_at_once_both_count)
{
    Servers servers = open_servers(scope);
    pthread_barrier_t together;
    pthread_barrier_init(&together, NULL, 2);
    pthread_t thread;
    Counter other = {servers.stores[1], &together};
    assert_int_equal(pthread_create(&thread, NULL, count_each_once, &other), 0);
    count_each_once(&(Counter){servers.stores[0], &together});
    pthread_join(thread, NULL);
    int64_t sum;
    MUST(scope, in_store(scope, servers.stores[0], STORE_READ, sum_counts, &sum));
    assert_int_equal(sum, 2 * NEW_TALLIES);
    close_servers(servers);
}
