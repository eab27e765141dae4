"""The packages for Python and Node start a server with the flags that they are given."""

import json
import os
import sys

import pytest

from support import BINARY, ROOT, run_program, table_definition

PRINT_THE_ENDPOINT = {
    "python": [
        sys.executable,
        "-c",
        "import stator_db, sys; print(stator_db.Server(sys.argv[1]).endpoint)",
    ],
    "node": [
        "node",
        "-e",
        "require('stator-db').startServer([process.argv[1]]).then(s => console.log(s.endpoint))",
        "--",
    ],
}


@pytest.mark.parametrize("language", PRINT_THE_ENDPOINT)
def test_a_server_may_load_files_first(tmp_path, language):
    (tmp_path / "table.json").write_text(json.dumps(table_definition("Seeded", "id:S")))
    variables = {"STATOR_BINARY": str(BINARY), "PYTHONPATH": str(ROOT / "bindings/python")}
    command = [*PRINT_THE_ENDPOINT[language], f"--load={tmp_path}"]
    assert run_program(*command, env=os.environ | variables).stdout.startswith("http://127.0.0.1:")
