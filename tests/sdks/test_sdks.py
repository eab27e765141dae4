"""One job through each SDK: create a table, write, page a Query and drain a BatchGetItem.

Each program takes an endpoint, the name of a table to create, and a table of large items with
its item count. It prints what it saw as JSON.
"""

import json
import math
import sys
from contextlib import closing
from pathlib import Path

import pytest

from support import Tables, Wire, run_program, table_definition
from support.programs import python_with_boto_2

HERE = Path(__file__).parent

# Two of them fit the 2011 API's reply of 1 MB, and 41 the 16 MB of the 2012 API.
LARGE_ITEMS = 44
LARGE_ITEM_BYTES = 400_000
EXPECTED_2012 = {
    "pages": [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10]],
    "batches": 2,
    "sizes": {str(number): LARGE_ITEM_BYTES for number in range(LARGE_ITEMS)},
}
EXPECTED_2011 = {**EXPECTED_2012, "batches": math.ceil(LARGE_ITEMS / 2)}
LARGE_KEYS = [{"pk": {"N": str(number)}} for number in range(LARGE_ITEMS)]
SMALL_ITEMS = [{"pk": {"S": "a"}, "sk": {"N": str(number)}} for number in range(10, 0, -1)]
QUERY = {"KeyConditionExpression": "pk = :pk", "ExpressionAttributeValues": {":pk": {"S": "a"}}}


@pytest.fixture(scope="module")
def large_table(endpoints):
    items = [{**key, "filler": {"S": "x" * LARGE_ITEM_BYTES}} for key in LARGE_KEYS]
    with Wire(*endpoints) as wire, closing(Tables(wire)) as tables:
        # Enough partitions that the size of a reply, not one partition's share, ends a batch.
        warm = {"ReadUnitsPerSecond": 12_000, "WriteUnitsPerSecond": 40_000}
        yield tables.create("pk:N", items=items, WarmThroughput=warm)


@pytest.fixture
def run_job(endpoint, tables, large_table):
    arguments = (endpoint, tables.name(), large_table, LARGE_ITEMS)
    return lambda *command: json.loads(run_program(*command, *arguments).stdout)


def summarize(pages, batch_get, large_table):
    batches, sizes, unprocessed = 0, {}, {large_table: {"Keys": LARGE_KEYS}}
    while unprocessed:
        reply = batch_get(unprocessed)
        batches, unprocessed = batches + 1, reply["UnprocessedKeys"]
        for item in reply["Responses"][large_table]:
            sizes[item["pk"]["N"]] = len(item["filler"]["S"])
    numbers = [[int(item["sk"]["N"]) for item in page["Items"]] for page in pages]
    return {"pages": numbers, "batches": batches, "sizes": sizes}


def test_boto_2_does_the_job(run_job):
    assert run_job(python_with_boto_2(), HERE / "boto_2.py") == EXPECTED_2011


def test_javascript_v2_does_the_job(run_job):
    assert run_job("node", HERE / "javascript_v2.mjs") == EXPECTED_2011


def test_javascript_v3_does_the_job(run_job):
    assert run_job("node", HERE / "javascript_v3.mjs") == EXPECTED_2012


def test_boto3_does_the_job(dynamodb, tables, large_table):
    table = tables.name()
    dynamodb.create_table(**table_definition(table, "pk:S", "sk:N"))
    dynamodb.get_waiter("table_exists").wait(TableName=table, WaiterConfig={"MaxAttempts": 1})
    for item in SMALL_ITEMS:
        dynamodb.put_item(TableName=table, Item=item)
    pages = dynamodb.get_paginator("query").paginate(TableName=table, Limit=4, **QUERY)
    summary = summarize(pages, lambda keys: dynamodb.batch_get_item(RequestItems=keys), large_table)
    assert summary == EXPECTED_2012


def test_aws_cli_does_the_job(endpoint, tables, large_table):
    def aws(command, request, *flags):
        words = ["--endpoint-url", endpoint, "--cli-input-json", json.dumps(request), *flags]
        return json.loads(
            run_program(sys.executable, "-m", "awscli", "dynamodb", command, *words).stdout
        )

    table = tables.name()
    aws("create-table", table_definition(table, "pk:S", "sk:N"))
    puts = [{"PutRequest": {"Item": item}} for item in SMALL_ITEMS]
    assert aws("batch-write-item", {"RequestItems": {table: puts}}) == {"UnprocessedItems": {}}
    # The CLI follows the pages itself, and prints them as one.
    joined = aws("query", {"TableName": table, **QUERY}, "--page-size", "4")
    summary = summarize(
        [joined], lambda keys: aws("batch-get-item", {"RequestItems": keys}), large_table
    )
    assert summary == {**EXPECTED_2012, "pages": [list(range(1, 11))]}
