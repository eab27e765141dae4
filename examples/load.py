"""Loads the Unicode character database, as Python carries it, by category and code point.

Usage: load.py [ENDPOINT]
"""

import contextlib
import sys
import unicodedata

from connection import connect

dynamodb = connect()
with contextlib.suppress(dynamodb.meta.client.exceptions.ResourceInUseException):
    dynamodb.create_table(
        TableName="Unicode",
        KeySchema=[
            {"AttributeName": "category", "KeyType": "HASH"},
            {"AttributeName": "code", "KeyType": "RANGE"},
        ],
        AttributeDefinitions=[
            {"AttributeName": "category", "AttributeType": "S"},
            {"AttributeName": "code", "AttributeType": "N"},
        ],
        BillingMode="PAY_PER_REQUEST",
    ).wait_until_exists()

count = 0
with dynamodb.Table("Unicode").batch_writer() as batch:
    for code in range(sys.maxunicode + 1):
        character = chr(code)
        category, name = unicodedata.category(character), unicodedata.name(character, None)
        # "Other letters" are over 100,000, mostly ideographs whose names only repeat the code.
        if name and category != "Lo":
            batch.put_item({"category": category, "code": code, "name": name, "text": character})
            count += 1
print(f"Loaded {count} characters of Unicode {unicodedata.unidata_version}")
