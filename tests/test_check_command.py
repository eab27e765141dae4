"""`stator check`. Faults beneath good checksums are in tests/unit/check_test.c."""

import pytest

from support import Tables, run_stator
from support.files import damage

SECRET = b"a value that no report may show"


@pytest.fixture
def server(start_server, tmp_path):
    """Its one table has ten items, and an index that holds only their keys."""
    running = start_server(data=tmp_path / "data")
    items = [{"pk": {"S": str(n)}, "g": {"S": f"group {n}"}} for n in range(10)]
    items[5]["note"] = {"S": SECRET.decode()}
    running.table = Tables(running.wire()).create(
        global_indexes={"by-group": (["g:S"], "KEYS_ONLY")}, items=items
    )
    return running


def check_after_damage(server, old, new):
    server.stop()
    damage(server.data, old, new)
    result = run_stator("check", "--data", server.data)
    assert result.returncode == 1
    assert SECRET.decode()[:10] not in result.stdout + result.stderr
    return result.stdout


def test_a_sound_store_passes_beside_its_server(server):
    result = run_stator("check", "--data", server.data)
    assert (result.returncode, result.stderr) == (0, "")
    assert (
        result.stdout == "Tables: 1. Items: 10. Index entries: 10. Stream records: 0. Faults: 0.\n"
    )


def test_a_damaged_item_is_reported_with_its_table(server):
    report = check_after_damage(server, SECRET, SECRET[:-1] + b"!")
    assert f"table {server.table}: a record is damaged" in report


def test_a_damaged_entry_is_reported_with_its_index(server):
    report = check_after_damage(server, b'"group 5"},"pk"', b'"group 6"},"pk"')
    assert f"table {server.table}, index by-group: a record is damaged" in report


def test_damage_to_a_backup_is_reported(server):
    server.wire().call("CreateBackup", TableName=server.table, BackupName="copy")
    server.wire().call("DeleteTable", TableName=server.table)
    report = check_after_damage(server, SECRET, SECRET[:-1] + b"!")
    assert "outside tables and streams: a record is damaged" in report


def test_a_missing_directory_is_an_error_and_is_not_made(tmp_path):
    assert run_stator("check", "--data", tmp_path / "absent").returncode == 1
    assert not (tmp_path / "absent").exists()
