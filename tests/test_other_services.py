"""Operations that need the rest of AWS."""

from support import expect_error


def test_what_needs_other_services_is_reported_absent_or_refused(tables, dynamodb):
    name = tables.create("pk:S", "sk:S", local_indexes={"by_l": ["pk:S", "l:S"]})
    table = {"TableName": name}
    kinesis = dynamodb.describe_kinesis_streaming_destination(**table)
    assert kinesis["KinesisDataStreamDestinations"] == []
    assert (
        dynamodb.describe_contributor_insights(**table)["ContributorInsightsStatus"] == "DISABLED"
    )
    with expect_error("ResourceNotFoundException", "Index: by_l not found"):
        dynamodb.describe_contributor_insights(**table, IndexName="by_l")
    with expect_error("ResourceNotFoundException", f"Global table with name: '{name}' does not"):
        dynamodb.describe_table_replica_auto_scaling(**table)
    assert dynamodb.list_global_tables()["GlobalTables"] == []
    with expect_error("GlobalTableNotFoundException"):
        dynamodb.describe_global_table(GlobalTableName=name)
    with expect_error("ValidationException", "needs Amazon Kinesis"):
        dynamodb.enable_kinesis_streaming_destination(
            **table, StreamArn="arn:aws:kinesis:" + "x" * 30
        )
