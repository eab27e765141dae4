"""`stator load`, `stator dump` and `stator serve --load`."""

import csv
import gzip
import io
import json
import random
import resource

import pytest

from random_items import in_order, random_items, scan_all, zstd
from support import Tables, run_program, run_stator, table_definition, wait_until
from support.values import item

PEOPLE = [item(id="007", age=41, name="Zoë; B, jr"), item(id="8", age=5)]
PLAIN = [{"id": "007", "age": 41, "name": "Zoë; B, jr"}, {"id": "8", "age": 5}]
CSV = 'id,age,name\n007,41,"Zoë; B, jr"\n8,5,\n'

CDK = {
    "Resources": {
        "Role1ABCC5F0": {"Type": "AWS::IAM::Role"},
        "People7A1B2C3D": {
            "Type": "AWS::DynamoDB::Table",
            "Properties": {
                "KeySchema": [
                    {"AttributeName": "id", "KeyType": "HASH"},
                    {"AttributeName": "age", "KeyType": "RANGE"},
                ],
                "AttributeDefinitions": [
                    {"AttributeName": "id", "AttributeType": "S"},
                    {"AttributeName": "age", "AttributeType": "N"},
                ],
                "ProvisionedThroughput": {"ReadCapacityUnits": "5", "WriteCapacityUnits": 5},
                "SSESpecification": {"SSEEnabled": True, "KMSMasterKeyId": {"Fn::GetAtt": ["K"]}},
                "StreamSpecification": {"StreamViewType": "NEW_IMAGE"},
                "TimeToLiveSpecification": {"AttributeName": "expires", "Enabled": True},
                "PointInTimeRecoverySpecification": {"PointInTimeRecoveryEnabled": True},
                "Tags": [{"Key": "a", "Value": "b"}, {"Key": "c", "Value": {"Ref": "AWS::Region"}}],
            },
        },
    }
}

SERVERLESS = """
service: shop
provider: {stage: "${opt:stage, 'test'}"}
Parameters: {Size: {Default: 3}}
custom:
  key: &key
    KeySchema: [{AttributeName: id, KeyType: HASH}]
    AttributeDefinitions: [{AttributeName: id, AttributeType: S}]
resources:
  Resources:
    A:
      Type: AWS::DynamoDB::Table
      Properties:
        <<: *key
        TableName: ${self:service}-${sls:stage}
        ProvisionedThroughput: {ReadCapacityUnits: !Ref Size, WriteCapacityUnits: 1}
    Unnamed:
      Type: AWS::DynamoDB::GlobalTable
      Properties: {<<: *key, TableName: !Sub "${AWS::StackName}-b"}
    Simple:
      Type: AWS::Serverless::SimpleTable
"""

SETTINGS = """
custom:
  stage: ${opt:stage, ${self:custom.fallback}}
  fallback: test
  names: {test: Nested}
  key: &key {KeySchema: [{AttributeName: id, KeyType: HASH}]}
  types: &types {AttributeDefinitions: [{AttributeName: id, AttributeType: S}]}
  circle: ${self:custom.${self:custom.circle}}
Resources:
  A:
    Type: AWS::DynamoDB::Table
    Properties:
      <<: *key
      <<: *types
      TableName: ${self:custom.names.${self:custom.stage}}
      DeletionProtectionEnabled: on
      TimeToLiveSpecification: {AttributeName: expires, Enabled: yes}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: !If [IsLive, true, false]}
      Tags:
        - {Key: "aws:cloudformation:stack-name", Value: a}
        - {Key: b, Value: "${self:custom.circle}"}
  Simple:
    Type: AWS::Serverless::SimpleTable
    Properties:
      PrimaryKey: {Name: number, Type: Number}
      ProvisionedThroughput: {ReadCapacityUnits: 2, WriteCapacityUnits: 3}
      Tags: {team: shop}
"""


def lines(objects):
    return "".join(json.dumps(each) + "\n" for each in objects)


class Folder:
    """Files, and a data directory to load them into."""

    def __init__(self, path):
        self.path = path
        self.write("cdk.json", json.dumps(CDK, indent=1))

    def write(self, name, content):
        (self.path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def run(self, *arguments, status=0, **options):
        result = run_stator(*arguments, cwd=self.path, **options)
        assert result.returncode == status, result.stderr
        return result

    def dump(self, *arguments):
        """Descriptions by name, and items."""
        found = [json.loads(line) for line in self.run("dump", *arguments).stdout.split("\n")[:-1]]
        tables = {each["Table"]["TableName"]: each["Table"] for each in found if "Table" in each}
        return tables, in_order(each["Item"] for each in found if "Item" in each)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


FORMS = {
    "clean.csv": CSV,
    "excel.CSV": '\ufeffStaff;;\r\n;;\r\n ID ;Age;name\r\n007;41;"Zoë; B, jr"\r\n \r\n8;5;\r\n;;',
    "mac.tsv": "id\tage\tname\t\r007\t41\tZoë; B, jr\t\r8\t5\t\t\r",
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "plain.json": "\ufeff" + json.dumps(PLAIN, indent=2),
    "plain.jsonl.zst": zstd(lines(PLAIN).encode()),
    "typed.jsonl": lines(PEOPLE),
    "export.json": lines({"Item": each} for each in PEOPLE),
    "scan.json": json.dumps({"Items": PEOPLE, "Count": 2, "ScannedCount": 2}, indent=4),
    "sorted.json": json.dumps(
        {"ConsumedCapacity": {"TableName": "Items"}, "Count": 2, "Items": PEOPLE}, indent=1
    ),
    "sdk.json": json.dumps({"$metadata": {"attempts": 1}, "Items": PEOPLE}),
    "cut_short.json": json.dumps({"Items": PEOPLE, "Count": 2, "NextToken": "a"}),
    "pages.json": lines({"Count": 1, "Items": [each]} for each in PEOPLE),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_items(folder, name):
    result = folder.run("load", folder.write(name, FORMS[name]), "cdk.json")
    assert result.stdout == "People: created, loaded 2 items\n"
    assert folder.dump()[1] == in_order(PEOPLE)


BAD = {
    "type.csv": (
        CSV + '9,old,"x\ny"\n',
        "line 4: The column 'age' has type N and cannot hold 'old'",
    ),
    "long.csv": (CSV + "9,1,a,b\n", "line 4: Cell 4"),
    "short.csv": (CSV + "9,1\n", "line 4: This row has 2 cells"),
    "open.csv": (CSV + '9,1,"a\n10,1,b\n', "line 4: A quote in this row is never closed"),
    "latin.csv": (CSV.encode("latin-1"), "line 2: This is not UTF-8"),
    "wide.csv": (CSV.encode("utf-16"), "This is not UTF-8"),
    "twice.csv": ("id,age,a,a\n", "line 1: The header names two columns 'a'"),
    "keyless.csv": ("a,b\n1,2\n", "No header names the table's key, 'id' and 'age'"),
    "keyless.json": (lines([*PLAIN, {"id": "9"}]), "line 3: One or more parameter"),
    "syntax.json": (lines(PLAIN) + '{"id": 9,}', "line 3: The object that starts here is not"),
    "cut.json": (json.dumps(PLAIN)[:-1], "line 1: The file ends before its array"),
    "cut.json.gz": (gzip.compress(lines(PLAIN).encode())[:-9], "damaged or cut short"),
    "cut.json.zst": (zstd(lines(PLAIN).encode())[:-9], "damaged or cut short"),
    "syntax.yaml": ("a: 1\n b: [\n", "line 2: This is not valid YAML"),
    "circle.yaml": ("&a [*a]", "too deep"),
    "joined.jsonl": (
        lines([*PLAIN, {"Table": table_definition("Late", "id:S")}]),
        "line 3: A table's definition must come before",
    ),
    "nameless.json": (json.dumps(table_definition(None, "id:S")), "has no TableName"),
    "table.json": (json.dumps(table_definition("Bad", "id:X")), "table Bad: CreateTable: "),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_named_and_nothing_is_written(folder, name):
    content, cause = BAD[name]
    result = folder.run("load", "cdk.json", folder.write(name, content), status=1)
    assert result.stderr.startswith(f"stator: {name}")
    assert cause in result.stderr
    assert folder.dump() == ({}, [])


DOUBTFUL = {
    "title.csv": ("Staff\nid,age\na,1\n", "the header is on line 2"),
    "spaced.csv": ("age, id\n1, a\n", "such spaces are kept"),
    "german.csv": ("id;age\na;0.500\nb;1.5e3\nc;1.500\n", "1.500 on line 4 is read as a fraction"),
}


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_doubtful_reading_is_pointed_out(folder, name):
    content, note = DOUBTFUL[name]
    assert note in folder.run("load", "cdk.json", folder.write(name, content)).stderr


def test_numbers_may_be_spaced_and_a_misspelt_one_is_pointed_out(folder):
    folder.write("a.csv", "id,age,price,stock\na,1,2,3\n")
    result = folder.run("load", "cdk.json", "a.csv", "--numbers", "pirce, stock")
    assert result.stderr == "a.csv: has no column 'pirce', which --numbers names\n"
    assert folder.dump()[1] == [item(id="a", age=1, price="2", stock=3)]


def test_a_very_long_header_is_read_whole(folder):
    names = [f"{number:050}" for number in range(10_000)]
    folder.write("a.csv", f"id,age,{','.join(names)}\na,1{',' * len(names)}last\n")
    folder.run("load", "cdk.json", "a.csv")
    assert folder.dump()[1] == [item(id="a", age=1, **{names[-1]: "last"})]


@pytest.mark.parametrize(
    "members",
    [
        {"Resources": [{"Type": "AWS::EC2::Instance"}]},
        {"Count": 1, "order": {"Items": [{"id": "b", "age": 2}]}},
    ],
)
def test_an_item_is_not_taken_for_a_template_or_a_scan(folder, members):
    folder.run("load", "cdk.json", "-", input=json.dumps({**members, "id": "a", "age": 1}))
    assert folder.dump()[1] == [item(**members, id="a", age=1)]


def test_there_may_be_more_files_of_tables_than_can_be_open(folder):
    def limit_open_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

    people = [item(id=f"{number:02}") for number in range(40)]
    files = [
        folder.write(f"Table{n}.jsonl", lines([table_definition(f"Table{n}", "id:S"), person]))
        for n, person in enumerate(people)
    ]
    folder.run("load", *files, preexec_fn=limit_open_files)
    assert folder.dump()[1] == in_order(people)


def test_plain_json_keeps_digits_and_a_list_called_items(folder):
    text = '{"Items": [{"a": null}], "id": "a", "age": ' + "9" * 38 + "}"
    folder.run("load", "cdk.json", "-", input=text)
    assert folder.dump()[1] == [item(Items=[{"a": None}], id="a", age=int("9" * 38))]


def test_the_last_of_one_key_wins_and_is_reported_across_sorted_runs(folder):
    rows = "".join(f"k{n},1,{'x' * 100_000},0\n" for n in range(400))
    folder.write("a.csv", f"id,age,text,n\n{rows}k0,1.0,last,2.50\n")
    result = folder.run("load", "cdk.json", "a.csv", "--numbers", "n")
    assert "a.csv, line 402: has the key of a.csv, line 2" in result.stderr
    items = folder.dump()[1]
    assert len(items) == 400
    assert {**item(id="k0", age=1, text="last"), "n": {"N": "2.5"}} in items


def test_a_cdk_table_keeps_its_settings_through_a_dump(folder):
    folder.run("load", "cdk.json")
    folder.write("dump.jsonl", folder.run("dump").stdout)
    folder.run("load", "dump.jsonl", "--table", "Copy")
    tables, _ = folder.dump()
    assert set(tables) == {"People", "Copy"}
    for table in tables.values():
        assert table["ProvisionedThroughput"]["ReadCapacityUnits"] == 5
        assert table["SSEDescription"]["Status"] == "ENABLED"
        assert table["StreamSpecification"]["StreamViewType"] == "NEW_IMAGE"
        assert table["TimeToLiveSpecification"]["AttributeName"] == "expires"
        assert table["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"]
        assert table["Tags"] == [{"Key": "a", "Value": "b"}]


def test_yaml_templates_resolve_what_they_can_and_files_find_their_tables(folder):
    folder.run("load", folder.write("s.yml", SERVERLESS), folder.write("simple.csv", "id\na\n"))
    tables, _ = folder.dump()
    counts = {name: table["ItemCount"] for name, table in tables.items()}
    assert counts == {"shop-test": 0, "Unnamed": 0, "Simple": 1}
    assert tables["shop-test"]["ProvisionedThroughput"]["ReadCapacityUnits"] == 3


def test_a_templates_settings_are_kept_or_pointed_out(folder):
    result = folder.run("load", folder.write("s.yml", SETTINGS))
    assert result.stderr.count("Nested: PointInTimeRecoverySpecification is left off") == 1
    tables, _ = folder.dump()
    assert tables["Nested"]["DeletionProtectionEnabled"]
    assert tables["Nested"]["TimeToLiveSpecification"]["AttributeName"] == "expires"
    assert "Tags" not in tables["Nested"]
    assert tables["Simple"]["AttributeDefinitions"][0]["AttributeType"] == "N"
    assert tables["Simple"]["ProvisionedThroughput"]["WriteCapacityUnits"] == 3
    assert tables["Simple"]["Tags"] == [{"Key": "team", "Value": "shop"}]


def test_a_workbench_model_brings_its_items(folder):
    key = {"AttributeName": "id", "AttributeType": "S"}
    by_age = {"PartitionKey": {"AttributeName": "age", "AttributeType": "N"}, "SortKey": key}
    index = {"IndexName": "age", "KeyAttributes": by_age, "Projection": {"ProjectionType": "ALL"}}
    model = {
        "TableName": "People",
        "KeyAttributes": {"PartitionKey": key},
        "GlobalSecondaryIndexes": [index],
        "TableData": PEOPLE[:1],
        "TableFacets": [{"TableData": PEOPLE[1:]}],
    }
    folder.run("load", folder.write("model.json", json.dumps({"DataModel": [model]})))
    tables, items = folder.dump()
    assert items == in_order(PEOPLE)
    assert tables["People"]["GlobalSecondaryIndexes"][0]["ItemCount"] == 2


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
    folder.run("load", "-", "--endpoint", f"{copy.endpoint}", input=folder.run("dump").stdout)
    for name in names:
        assert scan_all(copy.wire(), name) == scan_all(source.wire(), name)
    described = copy.wire().call("DescribeTable", TableName=names[1])["Table"]
    assert described["GlobalSecondaryIndexes"][0]["ItemCount"] == 150
    assert described["LocalSecondaryIndexes"][0]["IndexName"] == "local"


def test_csv_keeps_formulas_as_text(folder):
    folder.run("load", "cdk.json", "-", input='{"id": "=1+1", "age": -1, "@a": [true], "b": "-x"}')
    assert list(csv.reader(io.StringIO(folder.run("dump", "--csv").stdout))) == [
        ["id", "age", "'@a", "b"],
        ["'=1+1", "-1", '{"L":[{"BOOL":true}]}', "'-x"],
    ]


def test_serve_loads_a_folder_and_its_export_loads_too(folder, start_server, tmp_path_factory):
    folder.write("staff.csv", CSV)
    buckets = tmp_path_factory.mktemp("buckets")
    (buckets / "box").mkdir()
    wire = start_server("--load", folder.path, "--bucket-dir", buckets).wire()
    assert scan_all(wire, "People") == in_order(PEOPLE)
    arn = wire.call("DescribeTable", TableName="People")["Table"]["TableArn"]
    wire.call("ExportTableToPointInTime", TableArn=arn, S3Bucket="box")
    wait_until(lambda: list(buckets.rglob("manifest-summary.json")))
    folder.run("load", "cdk.json", buckets)
    assert folder.dump()[1] == in_order(PEOPLE)


def test_load_refuses_a_directory_that_a_server_uses(folder, start_server):
    server = start_server(data=folder.path / "stator-data")
    assert "stator-data" in folder.run("load", "cdk.json", status=1).stderr
    assert server.wire().call("ListTables")["TableNames"] == []


def test_an_endpoint_may_need_keys_and_tls(folder, start_server):
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=stator "
        "-addext subjectAltName=IP:127.0.0.1 -out cert -keyout key"
    )
    run_program(*command.split(), cwd=folder.path)
    folder.write("keys", "[a]\naws_access_key_id = a\naws_secret_access_key = secret\n")
    flags = "--credentials", "keys", "--tls-cert", "cert", "--tls-key", "key"
    url = start_server(*flags, cwd=folder.path).endpoint + "/w/space"
    load = "load", "cdk.json", folder.write("a.csv", CSV), "--endpoint", url
    keys = {"AWS_ACCESS_KEY_ID": "a", "AWS_SECRET_ACCESS_KEY": "secret", "AWS_CA_BUNDLE": "cert"}
    assert "certificate" in folder.run(*load, env={**keys, "AWS_CA_BUNDLE": ""}, status=1).stderr
    wrong = {**keys, "AWS_SECRET_ACCESS_KEY": "wrong"}
    assert "signature" in folder.run(*load, env=wrong, status=1).stderr
    assert folder.run(*load, env=keys).stdout == "People: created, loaded 2 items\n"
    assert folder.run(*load, env=keys).stdout == "People: existed, loaded 2 items\n"
