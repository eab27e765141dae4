"""Pages a Query and drains a BatchGetItem through API 2012-08-10. Run load.py first.

Usage: read_2012.py [ENDPOINT]
"""

from collections.abc import Mapping
from typing import Any

from boto3.dynamodb.conditions import Key
from connection import connect


def show(item: Mapping[str, Any]) -> None:
    print(f"U+{int(item['code']):04X} {item['text']} {item['name']}")


dynamodb = connect()

# The paginator sends each page's LastEvaluatedKey back as ExclusiveStartKey.
currency_signs: dict[str, Any] = {"KeyConditionExpression": Key("category").eq("Sc"), "Limit": 25}
pages = dynamodb.meta.client.get_paginator("query").paginate(TableName="Unicode", **currency_signs)
for number, page in enumerate(pages, 1):
    print(f"Page {number}")
    for sign in page["Items"]:
        show(sign)

# A reply may hold only some of the items, in any order. Ask again for its UnprocessedKeys.
letters: list[Mapping[str, Any]] = []
keys = [{"category": "Ll", "code": code} for code in range(ord("α"), ord("ω") + 1)]
wanted: Mapping[str, Any] = {"Unicode": {"Keys": keys}}
while wanted:
    reply = dynamodb.batch_get_item(RequestItems=wanted)
    letters += reply["Responses"].get("Unicode", [])
    wanted = reply["UnprocessedKeys"]
print("Batch")
for letter in sorted(letters, key=lambda item: item["code"]):
    show(letter)
