"""ImportTable, DescribeImport and ListImports."""

import gzip
import os
import random

import pytest

from support import Tables, expect_error, table_definition, wait_until
from support.files import json_lines, zstd
from support.random_items import random_items
from support.tables import describe, enable_recovery, scan_all
from support.values import in_order


class Importer:
    """A server with the bucket `box`."""

    def __init__(self, start_server, folder, **options):
        self.bucket = folder / "buckets/box"
        self.bucket.mkdir(parents=True)
        self.server = start_server("--bucket-dir", self.bucket.parent, **options)
        self.wire = self.server.wire()

    def start(self, table="Copy", prefix="", keys=("pk:S", "sk:N"), **members):
        request = {
            "S3BucketSource": {"S3Bucket": "box", "S3KeyPrefix": prefix},
            "InputFormat": "DYNAMODB_JSON",
            "TableCreationParameters": table_definition(table, *keys),
            **members,
        }
        return self.wire.call("ImportTable", request)["ImportTableDescription"]

    def describe(self, started):
        reply = self.wire.call("DescribeImport", {"ImportArn": started["ImportArn"]})
        return reply["ImportTableDescription"]

    def finish(self, started):
        wait_until(lambda: "EndTime" in self.describe(started), "the import")
        return self.describe(started)

    def run(self, **members):
        return self.finish(self.start(**members))


@pytest.fixture
def importer(start_server, tmp_path):
    return Importer(start_server, tmp_path)


def lines(items):
    return json_lines({"Item": item} for item in items).encode()


def counts(ended):
    names = "ImportStatus", "ProcessedItemCount", "ImportedItemCount", "ErrorCount"
    return tuple(ended[name] for name in names)


@pytest.mark.parametrize("seed", [1, 2])
def test_export_then_import_gives_the_same_items(importer, seed):
    table = Tables(importer.wire).create(
        "pk:S", "sk:N", items=random_items(random.Random(seed), 400)
    )
    enable_recovery(importer.wire, table)
    arn = describe(importer.wire, table)["TableArn"]
    client = importer.server.client()
    export = client.export_table_to_point_in_time(TableArn=arn, S3Bucket="box")["ExportDescription"]
    manifest = wait_until(
        lambda: client.describe_export(ExportArn=export["ExportArn"])["ExportDescription"].get(
            "ExportManifest"
        )
    )
    prefix = manifest.replace("manifest-summary.json", "data/")
    ended = importer.run(prefix=prefix, InputCompressionType="GZIP")
    assert counts(ended) == ("COMPLETED", 400, 400, 0)
    assert scan_all(importer.wire, "Copy") == scan_all(importer.wire, table)


@pytest.mark.parametrize(
    ("kind", "pack"), [("NONE", bytes), ("GZIP", gzip.compress), ("ZSTD", zstd)]
)
def test_csv_is_strings_but_for_keys(importer, kind, pack):
    (importer.bucket / "a").write_bytes(pack(b"pk;sk;code\r\na;1;007\r\n") + pack(b'"b;\n";2;'))
    options = {"Csv": {"Delimiter": ";"}}
    ended = importer.run(InputFormat="CSV", InputFormatOptions=options, InputCompressionType=kind)
    assert counts(ended) == ("COMPLETED", 2, 2, 0)
    assert ended["InputFormatOptions"] == options
    assert scan_all(importer.wire, "Copy") == in_order(
        [
            {"pk": {"S": "a"}, "sk": {"N": "1"}, "code": {"S": "007"}},
            {"pk": {"S": "b;\n"}, "sk": {"N": "2"}},
        ]
    )


def test_a_header_list_makes_the_first_line_an_item(importer):
    (importer.bucket / "a").write_text("1,a\n2,b\n")
    options = {"Csv": {"HeaderList": ["sk", "pk"]}}
    assert counts(importer.run(InputFormat="CSV", InputFormatOptions=options))[2] == 2


def test_bad_items_and_files_are_counted_and_the_rest_imported(importer):
    good = [{"pk": {"S": "a"}, "sk": {"N": str(n)}} for n in range(3)]
    (importer.bucket / "a").write_bytes(
        gzip.compress(lines([good[0], {"pk": {"S": "b"}}, good[1]]))
    )
    (importer.bucket / "b").write_text("not gzip")
    (importer.bucket / "c").write_bytes(gzip.compress(lines(good[2:])))
    ended = importer.run(InputCompressionType="GZIP")
    assert counts(ended) == ("FAILED", 5, 3, 2)
    assert ended["FailureCode"] == "ItemValidationError"
    assert "a, line 2: " in ended["FailureMessage"]
    assert scan_all(importer.wire, "Copy") == good


def test_the_first_fault_is_reported_as_short_text_whatever_it_quotes(importer):
    (importer.bucket / os.fsdecode(b"caf\xe9")).write_text("not JSON")
    assert "The first is in caf?, line 1: " in importer.run()["FailureMessage"]

    (importer.bucket / "\xe9").write_bytes(
        lines([{"pk": {"S": "a"}, "sk": {"N": "\u20ac" * 9999}}])
    )
    message = importer.run(table="Other", prefix="\xe9")["FailureMessage"]
    assert "The first is in \xe9, line 1: " in message
    assert message.endswith("\u20ac...")
    assert len(message) < 2048


def test_a_missing_bucket_fails_and_leaves_no_table(importer):
    ended = importer.run(S3BucketSource={"S3Bucket": "nowhere"})
    assert (ended["ImportStatus"], ended["FailureCode"]) == ("FAILED", "S3NoSuchBucket")
    assert importer.wire.call("ListTables", {})["TableNames"] == []


def test_an_import_resumes_after_a_crash(start_server, tmp_path):
    importer = Importer(start_server, tmp_path, data=tmp_path / "data")
    items = [{"pk": {"S": f"p{n}"}, "sk": {"N": str(n)}} for n in range(20000)]
    for part in range(2):
        (importer.bucket / str(part)).write_bytes(gzip.compress(lines(items[part::2])))
    started = importer.start(InputCompressionType="GZIP")
    wait_until(lambda: describe(importer.wire, "Copy")["ItemCount"])
    importer.server.kill()
    importer.server.restart()
    importer.wire = importer.server.wire()
    assert counts(importer.finish(started)) == ("COMPLETED", 20000, 20000, 0)
    assert scan_all(importer.wire, "Copy") == in_order(items)


def test_an_import_is_cancelled_when_a_snapshot_takes_its_table_away(importer):
    (importer.bucket / "a").write_bytes(lines([{"pk": {"S": "a"}, "sk": {"N": "1"}}]) * 200_000)
    importer.wire.call("Stator.Snapshot", Name="empty")
    started = importer.start()
    importer.wire.call("Stator.Restore", Name="empty")
    ended = importer.finish(started)
    # On a slow machine, the import can end before the second call arrives.
    assert ended["ImportStatus"] == "CANCELLED" or counts(ended)[2] == 200_000
    assert importer.wire.call("ListTables")["TableNames"] == []


def test_tokens_repeat_and_imports_are_listed_in_pages(importer):
    first = importer.run(ClientToken="once")
    assert importer.start(ClientToken="once")["ImportArn"] == first["ImportArn"]
    with expect_error("ImportConflictException"):
        importer.start(table="Other", ClientToken="once")
    with expect_error("ResourceInUseException"):
        importer.start()
    second = importer.run(table="Other")
    client = importer.server.client()
    page = client.list_imports(PageSize=1)
    rest = client.list_imports(NextToken=page["NextToken"])
    listed = [each["ImportArn"] for each in page["ImportSummaryList"] + rest["ImportSummaryList"]]
    assert sorted(listed) == sorted([second["ImportArn"], first["ImportArn"]])
    assert "NextToken" not in rest
    assert len(client.list_imports(TableArn=first["TableArn"])["ImportSummaryList"]) == 1


def test_what_cannot_be_imported_is_refused(importer, start_server):
    with expect_error("ValidationException"):
        importer.start(InputFormat="ION")
    with expect_error("ValidationException"):
        importer.start(prefix="../other/")
    with expect_error("ImportNotFoundException"):
        importer.describe({"ImportArn": "arn:aws:dynamodb:us-east-1:1:table/Copy/import/0123"})
    importer.wire = start_server().wire()
    with expect_error("ValidationException"):
        importer.start()
