"""The Python and Node packages, from their sources. tests/packages/ installs the built ones."""

import json
import os
import re
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from support import BINARY, ROOT, run_program, table_definition, wait_until

MANUAL = (ROOT / "docs/testing.md").read_text()
ENVIRONMENT = {"STATOR_BINARY": str(BINARY), "PYTHONPATH": str(ROOT / "bindings/python")}

# What a developer's shell may hold. Each would send a client astray if the fixture let it.
ASTRAY = {
    "AWS_PROFILE": "no-such-profile",
    "AWS_ENDPOINT_URL_DYNAMODB": "http://127.0.0.1:1",
    "STATOR_PORT": "not-a-port",
}


def examples(language):
    return "\n\n".join(re.findall(rf"```{language}\n(.*?)```", MANUAL, flags=re.DOTALL))


def run(command, folder=ROOT, **options):
    environment = os.environ | ENVIRONMENT | ASTRAY
    return run_program(*command, cwd=folder, env=environment, **options).stdout


def test_the_manuals_python_examples_pass_under_xdist(tmp_path):
    (tmp_path / "test_manual.py").write_text(examples("python"))
    output = run([sys.executable, "-m", "pytest", "-p", "stator_db.plugin", "-n", "2"], tmp_path)
    assert "10 passed" in output


def test_the_manuals_node_example_passes():
    # Within the checkout the package can import itself by name.
    output = run(["node", "--input-type=module"], input=examples("js"))
    assert re.search(r"pass 1\b", output)


# Each starts a server with its own arguments as flags, prints the endpoint and reads its input.
STARTERS = {
    "python": [
        sys.executable,
        "-uc",
        "import stator_db, sys;"
        "server = stator_db.Server(*sys.argv[1:]); print(server.endpoint); sys.stdin.read()",
    ],
    "node": [
        "node",
        "-e",
        "require('stator-db').startServer(process.argv.slice(1))"
        ".then(server => console.log(server.endpoint)); process.stdin.resume()",
        "--",
    ],
}


@pytest.mark.parametrize("language", STARTERS)
def test_a_server_may_load_files_first(tmp_path, language):
    (tmp_path / "table.json").write_text(json.dumps(table_definition("Seeded", "id:S")))
    output = run([*STARTERS[language], f"--load={tmp_path}"], input="")
    assert output.startswith("http://127.0.0.1:")


@pytest.mark.parametrize("language", STARTERS)
def test_a_killed_test_run_leaves_no_server(language):
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": ROOT}
    with subprocess.Popen(STARTERS[language], env=os.environ | ENVIRONMENT, **options) as runner:
        url = urlsplit(runner.stdout.readline().strip())

        def listening():
            with socket.socket() as probe:
                return probe.connect_ex((url.hostname, url.port)) == 0

        assert listening()
        runner.kill()
    wait_until(lambda: not listening(), "the server to stop")
