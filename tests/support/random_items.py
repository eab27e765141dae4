"""Seeded items of every type, for tests that move whole tables."""

import base64

AWKWARD = ["", "007", "=1+1", 'a"b\\', "line\r\nbreak", "\0", "{[", "é😀", " x ", "Item", "S"]
NUMBERS = ["0", "-1.5", "9" * 38, "1" + "0" * 125, "0." + "0" * 129 + "1"]


def _scalar(rng, kind):
    if kind == "S":
        return rng.choice(AWKWARD) + rng.choice(AWKWARD)
    if kind == "N":
        return rng.choice([*NUMBERS, str(rng.getrandbits(120))])
    return base64.b64encode(rng.randbytes(rng.randrange(9))).decode()


def _map(rng, depth):
    names = rng.sample([*AWKWARD[1:], "Items", "TableName", "KeySchema"], rng.randrange(5))
    return {name: _value(rng, depth) for name in names}


def _value(rng, depth):
    kind = rng.choice(["S", "N", "B", "SS", "NS", "BS", "BOOL", "NULL", *"LM" * (depth < 3)])
    match kind:
        case "S" | "N" | "B":
            return {kind: _scalar(rng, kind)}
        case "SS" | "NS" | "BS":
            return {kind: sorted({_scalar(rng, kind[0]) for _ in range(3)})}
        case "L":
            return {kind: [_value(rng, depth + 1) for _ in range(rng.randrange(4))]}
        case "M":
            return {kind: _map(rng, depth + 1)}
    return {kind: kind == "NULL" or rng.random() < 0.5}


def random_items(rng, count):
    """With the keys pk:S and sk:N."""
    return [
        {**_map(rng, 0), "pk": {"S": "p" + _scalar(rng, "S")}, "sk": {"N": str(n)}}
        for n in range(count)
    ]
