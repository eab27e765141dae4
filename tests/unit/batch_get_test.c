/* Rules B7 and B8: what BatchGetItem does when keys are throttled or cannot be read. */
#include "store/engine.h"
#include "support/api.h"

typedef struct {
    const char *target;
    const char *key;   /* A format for one key. */
    const char *items; /* The path to the items of the table Slow. */
} Version;

static const Version versions[] = {
    {"DynamoDB_20111205.BatchGetItem", "{\"HashKeyElement\":{\"S\":\"k%d\"}}",
     "Responses.Slow.Items"},
    {"DynamoDB_20120810.BatchGetItem", "{\"id\":{\"S\":\"k%d\"}}", "Responses.Slow"},
};

/* Its items are k0 to k99, and each costs four units to read consistently. */
static void given_table(Fixture *fixture, const char *name, int read_units)
{
    must_call(fixture, "DynamoDB_20111205.CreateTable",
              "{\"TableName\":\"%s\",\"KeySchema\":{\"HashKeyElement\":{\"AttributeName\":\"id\","
              "\"AttributeType\":\"S\"}},\"ProvisionedThroughput\":{\"ReadCapacityUnits\":%d,"
              "\"WriteCapacityUnits\":1000}}",
              name, read_units);
    for (int i = 0; i < 100; i++) {
        must_call(
            fixture, "PutItem",
            "{\"TableName\":\"%s\",\"Item\":{\"id\":{\"S\":\"k%d\"},\"pad\":{\"S\":\"%15000s\"}}}",
            name, i, "");
    }
}

static const char *request_for(Scope *scope, const Version *version, const char *table, int count)
{
    Buffer out = buffer_in(scope);
    buffer_format(&out, "\"%s\":{\"ConsistentRead\":true,\"AttributesToGet\":[\"id\"],\"Keys\":[",
                  table);
    for (int i = 0; i < count; i++) {
        buffer_append_text(&out, i ? "," : "");
        buffer_format(&out, version->key, i);
    }
    buffer_append_text(&out, "]}");
    Slice text;
    MUST(scope, buffer_finish(&out, &text));
    return text.data;
}

static Reply get(Fixture *fixture, const Version *version, int count)
{
    return call(fixture, version->target, "{\"RequestItems\":{%s}}",
                request_for(fixture->scope, version, "Slow", count));
}

static void expect_split(const Version *version, Reply reply, size_t served, size_t unprocessed)
{
    assert_int_equal(reply.status, 200);
    assert_int_equal(json_count(json_at(reply.json, version->items)), served);
    assert_int_equal(json_count(json_at(reply.json, "UnprocessedKeys.Slow.Keys")), unprocessed);
}

static Fixture *open_throttled(Scope *scope)
{
    Fixture *fixture = fixture_open(scope, &(DatabaseOptions){.enforce_throughput = true});
    given_table(fixture, "Slow", 1);
    return fixture;
}

TEST(b7_throttled_keys_are_unprocessed_and_served_as_capacity_returns)
{
    for (const Version *version = versions; version < versions + COUNT_OF(versions); version++) {
        Fixture *fixture = open_throttled(scope);
        Reply reply = get(fixture, version, 100);
        expect_split(version, reply, 75, 25);
        assert_true(
            json_boolean(json_at(reply.json, "UnprocessedKeys.Slow.ConsistentRead"), false));

        fixture_advance(fixture, 40 * SECOND);
        expect_split(version, get(fixture, version, 25), 10, 15);

        /* Unused capacity accrues for 300 seconds and no longer. */
        fixture_advance(fixture, DAY);
        expect_split(version, get(fixture, version, 100), 75, 25);
        fixture_close(fixture);
    }
}

TEST(b8_the_call_fails_only_if_no_table_lets_anything_through)
{
    for (const Version *version = versions; version < versions + COUNT_OF(versions); version++) {
        Fixture *fixture = open_throttled(scope);
        given_table(fixture, "Fast", 1000);
        expect_split(version, get(fixture, version, 75), 75, 0);
        expect_error(get(fixture, version, 3), "ProvisionedThroughputExceededException");

        Reply mixed =
            call(fixture, version->target, "{\"RequestItems\":{%s,%s}}",
                 request_for(scope, version, "Slow", 3), request_for(scope, version, "Fast", 2));
        expect_split(version, mixed, 0, 3);
        assert_non_null(json_at(mixed.json, version->items));
        assert_null(json_at(mixed.json, "UnprocessedKeys.Fast"));
        fixture_close(fixture);
    }
}

TEST(nothing_is_throttled_unless_asked)
{
    Fixture *fixture = fixture_open(scope, NULL);
    given_table(fixture, "Slow", 1);
    expect_split(versions, get(fixture, versions, 100), 100, 0);
    expect_split(versions, get(fixture, versions, 100), 100, 0);
    fixture_close(fixture);
}

/* The real engine, but for the keys k0 and k1, which cannot be read. */
static const StoreEngine *real_engine;

static bool get_many_failing(StoreTransaction *transaction, StoreLookup *lookups, size_t count)
{
    TRY(real_engine->get_many(transaction, lookups, count));
    for (StoreLookup *lookup = lookups; lookup < lookups + count; lookup++) {
        Slice key = slice_from(lookup->key.bytes, STORE_LOCALITY_BYTES);
        if (slice_equals(key, SLICE("k0\0\0")) || slice_equals(key, SLICE("k1\0\0"))) {
            *lookup = (StoreLookup){lookup->key, .failed = true};
            scope_set_error(transaction->scope, ERROR_DAMAGED, "A stored value is damaged");
        }
    }
    return true;
}

static bool (*real_run)(StoreTask *task, StoreTransaction *transaction);

static bool run_on_failing_engine(StoreTask *task, StoreTransaction *transaction)
{
    StoreEngine failing = *real_engine;
    failing.get_many = get_many_failing;
    transaction->engine = &failing;
    bool succeeded = real_run(task, transaction);
    transaction->engine = real_engine;
    return succeeded;
}

static bool submit_to_failing_engine(Store *store, StoreTask *task)
{
    real_run = task->run;
    task->run = run_on_failing_engine;
    return real_engine->submit(store, task);
}

TEST(b7_a_key_that_cannot_be_read_is_unprocessed_and_fails_the_call_only_if_all_do)
{
    Fixture *fixture = fixture_open(scope, NULL);
    given_table(fixture, "Slow", 1);
    real_engine = fixture->store->engine;
    StoreEngine engine = *real_engine;
    engine.submit = submit_to_failing_engine;
    fixture->store->engine = &engine;
    for (const Version *version = versions; version < versions + COUNT_OF(versions); version++) {
        expect_split(version, get(fixture, version, 10), 8, 2);
        Reply none = get(fixture, version, 2);
        assert_int_equal(none.status, 500);
        expect_error(none, "InternalServerError");
    }
    fixture->store->engine = real_engine;
    fixture_close(fixture);
}
