"""Plain Python values as DynamoDB's JSON."""

import base64
import json
from decimal import Decimal


def value(plain):
    """A str, number, bytes, bool, None, set, list or dict as an AttributeValue."""
    match plain:
        case None:
            return {"NULL": True}
        case bool():
            return {"BOOL": plain}
        case str():
            return {"S": plain}
        case int() | Decimal():
            return {"N": str(plain)}
        case bytes():
            return {"B": base64.b64encode(plain).decode()}
        case set():
            members = [value(member).popitem() for member in sorted(plain)]
            return {members[0][0] + "S": [text for _, text in members]}
        case list():
            return {"L": [value(element) for element in plain]}
    return {"M": item(**plain)}


def item(**attributes):
    return {name: value(plain) for name, plain in attributes.items()}


def placeholders(**plain):
    """placeholders(v=1) is the request member that defines :v."""
    return {"ExpressionAttributeValues": {f":{name}": value(v) for name, v in plain.items()}}


def padded(size, **strings):
    """An item of these ASCII strings, which an attribute `fill` brings to exactly `size` bytes."""
    used = len("fill") + sum(len(name) + len(text) for name, text in strings.items())
    return item(**strings, fill="x" * (size - used))


def column(items, name):
    """One attribute of each item, without its type."""
    return [next(iter(each[name].values())) for each in items]


def in_order(items):
    return sorted(items, key=lambda item: json.dumps(item, sort_keys=True))
