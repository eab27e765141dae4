"""Data that a release stored opens, whole, in this one.

Each N.mdb.gz is the data file of format N, and never changes. For a new format, run this file
with tests/ on PYTHONPATH and the format's number as its argument.
"""

import gzip
import sys
import tempfile
from pathlib import Path

import pytest

from support import Server, run_stator, table_definition

HERE = Path(__file__).parent
TABLE = {"TableName": "Kept"}
TAGS = [{"Key": "team", "Value": "a"}]
EXPIRY = {"Enabled": True, "AttributeName": "until"}
VECTORS = {
    "IndexName": "near",
    "VectorAttribute": {"AttributeName": "vector"},
    "Dimensions": 2,
    "DistanceFunction": "EUCLIDEAN",
    "Projection": {"ProjectionType": "KEYS_ONLY"},
}


def item(number):
    return {
        "pk": {"S": "long" * 300},
        "sk": {"N": str(number - 5)},
        "tag": {"B": "AAE="},
        "until": {"N": "99999999999"},
        "vector": {"L": [{"N": str(number)}, {"N": "0.5"}]},
        'odd "name"\n': {
            "M": {"sets": {"L": [{"SS": ["a", "é"]}, {"NS": ["1"]}, {"BS": ["AA=="]}]}}
        },
        "flags": {"L": [{"BOOL": False}, {"NULL": True}]},
    }


ITEMS = [item(number) for number in range(10)]


def fill(wire):
    definition = table_definition(
        "Kept",
        "pk:S",
        "sk:N",
        global_indexes={"by-tag": ["tag:B", "sk:N"]},
        local_indexes={"by-time": (["pk:S", "until:N"], "KEYS_ONLY")},
        VectorIndexes=[VECTORS],
        StreamSpecification={"StreamEnabled": True, "StreamViewType": "NEW_IMAGE"},
        Tags=TAGS,
    )
    wire.call("CreateTable", definition)
    wire.call("UpdateTimeToLive", TABLE, TimeToLiveSpecification=EXPIRY)
    recovery = {"PointInTimeRecoveryEnabled": True}
    wire.call("UpdateContinuousBackups", TABLE, PointInTimeRecoverySpecification=recovery)
    wire.call(
        "TransactWriteItems",
        TransactItems=[{"Put": {**TABLE, "Item": each}} for each in ITEMS],
        ClientRequestToken="kept",
    )
    wire.call("CreateBackup", TABLE, BackupName="kept")
    wire.call("Stator.Snapshot", Name="kept")


@pytest.mark.parametrize("stored", sorted(HERE.glob("*.mdb.gz")), ids=lambda path: path.name)
def test_a_released_format_opens_whole(start_server, tmp_path, stored):
    (tmp_path / "data.mdb").write_bytes(gzip.decompress(stored.read_bytes()))
    with start_server("--test-controls", data=tmp_path).wire() as wire:
        assert wire.items("Scan", TABLE) == ITEMS == wire.items("Scan", TABLE, IndexName="by-tag")
        key = {name: ITEMS[3][name] for name in ("pk", "sk")}
        assert wire.call("GetItem", TABLE, Key=key)["Item"] == ITEMS[3]
        search = {"IndexName": "near", "SearchVector": ITEMS[3]["vector"]["L"], "TopK": 1}
        assert wire.call("SearchVectors", TABLE, **search)["SearchResults"][0]["Item"] == key

        table = wire.call("DescribeTable", TABLE)["Table"]
        assert table["ItemCount"] == table["LocalSecondaryIndexes"][0]["ItemCount"] == len(ITEMS)
        assert table["StreamSpecification"]["StreamViewType"] == "NEW_IMAGE"
        assert wire.call("ListTagsOfResource", ResourceArn=table["TableArn"])["Tags"] == TAGS
        assert (
            wire.call("DescribeTimeToLive", TABLE)["TimeToLiveDescription"]["AttributeName"]
            == "until"
        )

        wire.call("DeleteItem", TABLE, Key=key)
        (backup,) = wire.call("ListBackups")["BackupSummaries"]
        wire.call("RestoreTableFromBackup", TargetTableName="Again", BackupArn=backup["BackupArn"])
        assert wire.items("Scan", TableName="Again") == ITEMS
        assert run_stator("check", "--data", tmp_path).returncode == 0
        wire.call("Stator.Restore", Name="kept")
        assert wire.items("Scan", TABLE) == ITEMS


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        live, copy = Path(folder, "live"), Path(folder, "copy")
        with Server("--test-controls", data=live) as server, server.wire() as client:
            fill(client)
        run_stator("backup", copy, "--data", live).check_returncode()
        (HERE / f"{sys.argv[1]}.mdb.gz").write_bytes(
            gzip.compress((copy / "data.mdb").read_bytes())
        )
