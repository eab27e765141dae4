"""`stator dump`."""

import csv
import io
import random

import pytest

from support import Tables
from support.random_items import random_items
from support.tables import describe, scan_all


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_dump_and_load_round_trip_every_type(folder, start_server, seed):
    rng = random.Random(seed)
    source, copy = start_server(), start_server()
    indexes = {"global_indexes": {"global": ["sk:N"]}, "local_indexes": {"local": ["pk:S", "l:B"]}}
    names = [
        Tables(source.wire()).create("pk:S", "sk:N", items=random_items(rng, 150), **options)
        for options in ({}, indexes)
    ]
    folder.run("load", "-", input=folder.run("dump", "--endpoint", source.endpoint).stdout)
    folder.run("load", "-", "--endpoint", copy.endpoint, input=folder.run("dump").stdout)
    for name in names:
        assert scan_all(copy.wire(), name) == scan_all(source.wire(), name)
    described = describe(copy.wire(), names[1])
    assert described["GlobalSecondaryIndexes"][0]["ItemCount"] == 150
    assert described["LocalSecondaryIndexes"][0]["IndexName"] == "local"


def test_csv_keeps_formulas_as_text(folder):
    folder.run("load", "cdk.json", "-", input='{"id": "=1+1", "age": -1, "@a": [true], "b": "-x"}')
    assert list(csv.reader(io.StringIO(folder.run("dump", "--csv").stdout))) == [
        ["id", "age", "'@a", "b"],
        ["'=1+1", "-1", '{"L":[{"BOOL":true}]}', "'-x"],
    ]
