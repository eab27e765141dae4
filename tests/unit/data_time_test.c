/* What falls due as data time passes: expiry, trimming, iterators and tokens. */
#include "support/api.h"

#include <inttypes.h>

#define STREAMS "DynamoDBStreams_20120810."
#define YEAR (365 * DAY)

typedef struct {
    const char *arn;
    const char *id;
} Shard;

/* With time to live on `until`, and a stream of one shard. */
static Shard given_table(Fixture *fixture)
{
    const Json *made = must_call(
        fixture, "CreateTable",
        "{\"TableName\":\"Notes\",\"KeySchema\":[{\"AttributeName\":\"id\",\"KeyType\":\"HASH\"}],"
        "\"AttributeDefinitions\":[{\"AttributeName\":\"id\",\"AttributeType\":\"N\"}],"
        "\"ProvisionedThroughput\":{\"ReadCapacityUnits\":1,\"WriteCapacityUnits\":1},"
        "\"StreamSpecification\":{\"StreamEnabled\":true,\"StreamViewType\":\"OLD_IMAGE\"}}");
    must_call(fixture, "UpdateTimeToLive",
              "{\"TableName\":\"Notes\",\"TimeToLiveSpecification\":{\"Enabled\":true,"
              "\"AttributeName\":\"until\"}}");
    const char *arn = json_text(json_at(made, "TableDescription.LatestStreamArn")).data;
    const Json *stream =
        must_call(fixture, STREAMS "DescribeStream", "{\"StreamArn\":\"%s\"}", arn);
    return (Shard){arn, json_text(json_at(stream, "StreamDescription.Shards.0.ShardId")).data};
}

static void put_expiring(Fixture *fixture, int id, Time from_now)
{
    must_call(fixture, "PutItem",
              "{\"TableName\":\"Notes\",\"Item\":{\"id\":{\"N\":\"%d\"},\"until\":{\"N\":\"%" PRId64
              "\"}}}",
              id, (fixture->now + from_now) / SECOND);
}

static int64_t count_items(Fixture *fixture)
{
    const Json *scan = must_call(fixture, "Scan", "{\"TableName\":\"Notes\",\"Select\":\"COUNT\"}");
    return json_integer(json_member(scan, "Count"), -1);
}

/* `start` is the rest of the request. */
static Reply iterator_at(Fixture *fixture, Shard shard, const char *start)
{
    return call(fixture, STREAMS "GetShardIterator",
                "{\"StreamArn\":\"%s\",\"ShardId\":\"%s\",\"ShardIteratorType\":%s}", shard.arn,
                shard.id, start);
}

static Reply records_at(Fixture *fixture, Reply iterator)
{
    assert_int_equal(iterator.status, 200);
    return call(fixture, STREAMS "GetRecords", "{\"ShardIterator\":\"%s\"}",
                json_text(json_member(iterator.json, "ShardIterator")).data);
}

static const Json *all_records(Fixture *fixture, Shard shard)
{
    return json_member(records_at(fixture, iterator_at(fixture, shard, "\"TRIM_HORIZON\"")).json,
                       "Records");
}

TEST(an_item_expires_at_its_second_with_the_services_record)
{
    Fixture *fixture = fixture_open(scope, NULL);
    Shard shard = given_table(fixture);
    put_expiring(fixture, 1, 10 * SECOND);
    fixture_advance(fixture, 9 * SECOND);
    assert_int_equal(count_items(fixture), 1);
    fixture_advance(fixture, SECOND);
    assert_int_equal(count_items(fixture), 0);

    const Json *records = all_records(fixture, shard);
    assert_int_equal(records->count, 2);
    assert_null(json_at(records, "0.userIdentity"));
    assert_slice_equal(json_text(json_at(records, "1.eventName")), "REMOVE");
    assert_slice_equal(json_text(json_at(records, "1.userIdentity.Type")), "Service");
    assert_slice_equal(json_text(json_at(records, "1.dynamodb.OldImage.id.N")), "1");
    fixture_close(fixture);
}

TEST(only_a_number_within_five_years_expires_and_only_the_latest_one_counts)
{
    Fixture *fixture = fixture_open(scope, NULL);
    given_table(fixture);
    put_expiring(fixture, 1, -6 * YEAR);
    put_expiring(fixture, 2, SECOND);
    put_expiring(fixture, 2, 20 * YEAR);
    must_call(fixture, "PutItem",
              "{\"TableName\":\"Notes\",\"Item\":{\"id\":{\"N\":\"3\"},\"until\":{\"S\":"
              "\"1798761600\"}}}");
    put_expiring(fixture, 4, -4 * YEAR);
    fixture_advance(fixture, MINUTE);
    assert_int_equal(count_items(fixture), 3);
    fixture_close(fixture);
}

TEST(no_jump_of_the_clock_skips_an_item)
{
    Fixture *fixture = fixture_open(scope, NULL);
    given_table(fixture);
    for (int id = 0; id < 1000; id++) {
        put_expiring(fixture, id, HOUR + id * SECOND);
    }
    fixture_advance(fixture, 10 * YEAR);
    assert_int_equal(count_items(fixture), 0);
    fixture_close(fixture);
}

TEST(records_are_trimmed_after_a_day_and_iterators_expire_sooner)
{
    Fixture *fixture = fixture_open(scope, NULL);
    Shard shard = given_table(fixture);
    for (int id = 0; id < 500; id++) {
        put_expiring(fixture, id, YEAR);
    }
    Slice at_first;
    MUST(scope,
         scope_format(
             scope, &at_first, "\"AT_SEQUENCE_NUMBER\",\"SequenceNumber\":\"%s\"",
             json_text(json_at(all_records(fixture, shard), "0.dynamodb.SequenceNumber")).data));
    Reply early = iterator_at(fixture, shard, at_first.data);
    fixture_advance(fixture, DAY - MINUTE);
    expect_error(records_at(fixture, early), "ExpiredIteratorException");

    put_expiring(fixture, 500, YEAR);
    Reply late = iterator_at(fixture, shard, at_first.data);
    assert_int_equal(all_records(fixture, shard)->count, 501);
    fixture_advance(fixture, MINUTE);
    assert_int_equal(all_records(fixture, shard)->count, 1);
    expect_error(records_at(fixture, late), "TrimmedDataAccessException");
    expect_error(iterator_at(fixture, shard, at_first.data), "TrimmedDataAccessException");
    fixture_close(fixture);
}

TEST(a_stream_outlives_its_table_by_a_day)
{
    Fixture *fixture = fixture_open(scope, NULL);
    Shard shard = given_table(fixture);
    fixture_advance(fixture, HOUR);
    put_expiring(fixture, 1, YEAR);
    must_call(fixture, "DeleteTable", "{\"TableName\":\"Notes\"}");
    fixture_advance(fixture, DAY - SECOND);
    assert_int_equal(all_records(fixture, shard)->count, 1);
    fixture_advance(fixture, SECOND);
    expect_error(iterator_at(fixture, shard, "\"LATEST\""), "ResourceNotFoundException");
    fixture_close(fixture);
}

static Reply add_with_token(Fixture *fixture, int amount)
{
    return call(
        fixture, "TransactWriteItems",
        "{\"ClientRequestToken\":\"once\",\"TransactItems\":[{\"Update\":{\"TableName\":\"Notes\","
        "\"Key\":{\"id\":{\"N\":\"1\"}},\"UpdateExpression\":\"ADD n :n\","
        "\"ExpressionAttributeValues\":{\":n\":{\"N\":\"%d\"}}}}]}",
        amount);
}

TEST(a_client_token_holds_for_ten_minutes)
{
    Fixture *fixture = fixture_open(scope, NULL);
    given_table(fixture);
    assert_int_equal(add_with_token(fixture, 1).status, 200);
    fixture_advance(fixture, 10 * MINUTE - SECOND);
    assert_int_equal(add_with_token(fixture, 1).status, 200);
    expect_error(add_with_token(fixture, 10), "IdempotentParameterMismatchException");
    fixture_advance(fixture, SECOND);
    assert_int_equal(add_with_token(fixture, 10).status, 200);
    const Json *got =
        must_call(fixture, "GetItem", "{\"TableName\":\"Notes\",\"Key\":{\"id\":{\"N\":\"1\"}}}");
    assert_slice_equal(json_text(json_at(got, "Item.n.N")), "11");
    fixture_close(fixture);
}
