"""/health, /metrics and the log."""

from raw_http import metrics

from support import API_2011, Tables, table_definition
from support.signing import SECRET, Signer, profile

GET_ITEM = 'api="DynamoDB_20120810",operation="GetItem"'


def test_health_goes_through_the_api_and_needs_no_key(start_server, tmp_path):
    (tmp_path / "keys").write_text(profile("admin"))
    wire = start_server("--credentials", tmp_path / "keys", data=tmp_path / "data").wire()
    assert wire.request("GET", "/health").status == 200
    assert wire.request("HEAD", "/health").status == 200
    assert metrics(wire)['stator_requests_total{api="Stator",operation="Health"}'] == 2


def test_metrics_count_requests_errors_and_commits_across_threads(start_server, tmp_path):
    server = start_server("--threads", 3, data=tmp_path)
    wire = server.wire()
    table = Tables(wire).create(items=[{"pk": {"S": "a"}}])
    for name in [table, table, table, "missing", "missing"]:
        server.wire().send("GetItem", {"TableName": name, "Key": {"pk": {"S": "a"}}})
    server.wire(API_2011).send("GetItem", {})

    series = metrics(wire)
    assert series[f"stator_requests_total{{{GET_ITEM}}}"] == 5
    assert series[f'stator_errors_total{{{GET_ITEM},error="ResourceNotFoundException"}}'] == 2
    assert series[f"stator_request_duration_seconds_count{{{GET_ITEM}}}"] == 5
    buckets = [value for name, value in series.items() if f"_bucket{{{GET_ITEM}" in name]
    assert (buckets == sorted(buckets), buckets[-1]) == (True, 5)
    assert series["stator_connections"] == 7
    assert series["stator_store_writes_total"] >= series["stator_store_commits_total"] >= 2
    assert series["stator_store_bytes"] > 0


def test_the_log_has_each_request_but_no_secret_or_value(start_server, tmp_path):
    (tmp_path / "keys").write_text(profile("admin"))
    server = start_server("--credentials", tmp_path / "keys", "--log-level", "debug")
    admin = Signer(server, "admin")
    admin.call("CreateTable", table_definition("notes"))
    put = admin.send("PutItem", {"TableName": "notes", "Item": {"pk": {"S": "private"}}})
    admin.send("PutItem", {"TableName": "notes", "Item": {"pk": {"N": "private"}}})
    Signer(server, SECRET.replace("/", ""), secret="admin").send("ListTables")

    request = put.headers["x-amzn-RequestId"]
    assert f"request={request} operation=PutItem status=200 error=-" in server.log
    assert "operation=PutItem status=400 error=ValidationException" in server.log
    assert "key=admin" in server.log
    assert "private" not in server.log
    assert "battery" not in server.log


def test_by_default_it_prints_one_line(start_server):
    server = start_server()
    server.wire().send("GetItem", {})
    server.stop()
    assert server.log == f"stator listening on {server.endpoint} with its data in memory\n"
