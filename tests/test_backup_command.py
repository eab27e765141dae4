"""`stator backup` and `stator migrate` on data directories."""

import itertools
import shutil
import subprocess

from support import BINARY, Tables, run_stator, workers


def test_a_backup_under_load_holds_one_moment(start_server, tmp_path):
    server = start_server(data=tmp_path / "data")
    table = Tables(server.wire()).create("pk:N")
    numbers = itertools.count()
    acknowledged = []

    def put_next(wire):
        number = next(numbers)
        wire.call("PutItem", TableName=table, Item={"pk": {"N": str(number)}})
        acknowledged.append(number)

    with workers([server.endpoint], [put_next]) as run_until:
        run_until(lambda: len(acknowledged) >= 50)
        before = len(acknowledged)
        result = run_stator("backup", tmp_path / "copy", "--data", tmp_path / "data")
    assert result.returncode == 0, result.stderr

    items = start_server(data=tmp_path / "copy").wire().items("Scan", TableName=table)
    assert len(items) >= before
    assert sorted(int(item["pk"]["N"]) for item in items) == list(range(len(items)))


def test_a_copy_needs_a_source_and_overwrites_nothing(start_server, tmp_path):
    data, other = tmp_path / "data", tmp_path / "other"
    for command in (["backup", other, "--data", data], ["migrate", "--from", data, "--to", other]):
        result = run_stator(*command)
        assert result.returncode == 1 and "no stator data" in result.stderr
        assert not data.exists() and not other.exists()

    server = start_server(data=data)
    table = Tables(server.wire()).create()
    server.stop()
    assert "verified" in run_stator("migrate", "--from", data, "--to", other).stdout
    for destination in (data, other):
        for command in (["backup", "--data", data], ["migrate", "--from", data, "--to"]):
            result = run_stator(*command, destination)
            assert result.returncode == 1 and "holds data already" in result.stderr
    assert start_server(data=other).wire().call("ListTables")["TableNames"] == [table]


def test_a_program_without_the_mongodb_module_says_what_to_install(tmp_path):
    alone = shutil.copy(BINARY, tmp_path)
    command = [alone, "migrate", "--from", "mongodb://127.0.0.1:1/x", "--to", tmp_path / "new"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1 and "libmongoc-dev" in result.stderr
