"""Tags, resource policies, and the operations that need the rest of AWS."""

import json

import pytest

from support import Tables, Wire, expect_error, run_stator

POLICY = json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Deny", "Action": "*"}]})
STREAM = {"StreamSpecification": {"StreamEnabled": True, "StreamViewType": "KEYS_ONLY"}}


def arn_of(wire, table, member="TableArn"):
    return wire.call("DescribeTable", TableName=table)["Table"][member]


def tags(**pairs):
    return [{"Key": key, "Value": value} for key, value in pairs.items()]


def test_tags_are_added_replaced_and_removed(wire, tables, dynamodb):
    arn = arn_of(wire, tables.create(Tags=tags(team="a", stage="test")))
    dynamodb.tag_resource(ResourceArn=arn, Tags=tags(team="b", empty=""))
    dynamodb.untag_resource(ResourceArn=arn, TagKeys=["stage", "absent"])
    with expect_error("ValidationException", "Number of Tags"):
        dynamodb.tag_resource(ResourceArn=arn, Tags=tags(**{f"k{n}": "v" for n in range(49)}))
    listed = dynamodb.list_tags_of_resource(ResourceArn=arn)["Tags"]
    assert {tag["Key"]: tag["Value"] for tag in listed} == {"team": "b", "empty": ""}
    with expect_error("ResourceNotFoundException"):
        dynamodb.list_tags_of_resource(ResourceArn=arn + "-absent")


@pytest.mark.parametrize("member", ["TableArn", "LatestStreamArn"])
def test_a_policy_keeps_its_revision_until_it_changes(wire, tables, dynamodb, member):
    resource = {"ResourceArn": arn_of(wire, tables.create(**STREAM), member)}
    with expect_error("PolicyNotFoundException"):
        dynamodb.get_resource_policy(**resource)
    first = dynamodb.put_resource_policy(**resource, Policy=POLICY, ExpectedRevisionId="NO_POLICY")
    revision = first["RevisionId"]
    assert dynamodb.put_resource_policy(**resource, Policy=POLICY)["RevisionId"] == revision
    assert dynamodb.get_resource_policy(**resource)["Policy"] == POLICY
    assert dynamodb.put_resource_policy(**resource, Policy=POLICY + " ")["RevisionId"] != revision
    with expect_error("PolicyNotFoundException"):
        dynamodb.delete_resource_policy(**resource, ExpectedRevisionId=revision)
    with expect_error("ValidationException", "Invalid policy document"):
        dynamodb.put_resource_policy(**resource, Policy="not JSON")
    assert "RevisionId" in dynamodb.delete_resource_policy(**resource)
    assert "RevisionId" not in dynamodb.delete_resource_policy(**resource)


def test_a_stored_policy_stops_a_server_that_verifies_signatures(start_server, tmp_path):
    server = start_server(data=tmp_path / "data")
    with Wire(server.endpoint) as wire:
        table = Tables(wire).create(ResourcePolicy=POLICY)
    server.stop()
    credentials = tmp_path / "credentials"
    credentials.touch(mode=0o600)
    credentials.write_text("[a]\naws_access_key_id = a\naws_secret_access_key = secret\n")
    result = run_stator(
        "serve", "--port=0", "--data", tmp_path / "data", "--credentials", credentials
    )
    assert result.returncode == 1
    assert f"{table} has a resource policy" in result.stderr


def test_what_needs_other_services_is_reported_absent_or_refused(tables, dynamodb):
    table = {"TableName": tables.create()}
    kinesis = dynamodb.describe_kinesis_streaming_destination(**table)
    assert kinesis["KinesisDataStreamDestinations"] == []
    assert (
        dynamodb.describe_contributor_insights(**table)["ContributorInsightsStatus"] == "DISABLED"
    )
    assert dynamodb.list_global_tables()["GlobalTables"] == []
    with expect_error("GlobalTableNotFoundException"):
        dynamodb.describe_global_table(GlobalTableName=table["TableName"])
    with expect_error("ValidationException", "needs Amazon Kinesis"):
        dynamodb.enable_kinesis_streaming_destination(
            **table, StreamArn="arn:aws:kinesis:" + "x" * 30
        )
    with expect_error("ValidationException", "other AWS regions"):
        dynamodb.update_table(**table, ReplicaUpdates=[{"Create": {"RegionName": "eu-west-1"}}])
