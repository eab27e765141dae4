/* Stored tags whose keys no request may set. */
#include "db/tables/tables.h"
#include "support/api.h"

#define RESOURCE "{\"ResourceArn\":\"arn:aws:dynamodb:us-east-1:123456789012:table/items\""

static bool store_reserved_tag(Transaction *transaction, void *unused)
{
    (void)unused;
    Table *table;
    TRY(table_edit(transaction, SLICE("items"), &table));
    table->tags[0].key = SLICE("AWS:team");
    return table_save(transaction, table);
}

TEST(a_tag_that_a_table_holds_can_be_removed_whatever_its_key)
{
    Fixture *fixture = fixture_open(scope, NULL);
    must_call(fixture, "CreateTable",
              "{\"TableName\":\"items\",\"BillingMode\":\"PAY_PER_REQUEST\","
              "\"Tags\":[{\"Key\":\"team\",\"Value\":\"a\"}],"
              "\"KeySchema\":[{\"AttributeName\":\"k\",\"KeyType\":\"HASH\"}],"
              "\"AttributeDefinitions\":[{\"AttributeName\":\"k\",\"AttributeType\":\"N\"}]}");
    Task task = {.database = fixture->database,
                 .scope = scope,
                 .mode = STORE_WRITE,
                 .run = store_reserved_tag};
    assert_true(task_run(&task));

    must_call(fixture, "UntagResource", RESOURCE ",\"TagKeys\":[\"AWS:team\"]}");
    const Json *listed = must_call(fixture, "ListTagsOfResource", RESOURCE "}");
    assert_int_equal(json_count(json_member(listed, "Tags")), 0);
    expect_error(call(fixture, "UntagResource", RESOURCE ",\"TagKeys\":[\"AWS:team\"]}"),
                 "ValidationException");
    fixture_close(fixture);
}
