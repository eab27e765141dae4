"""Runs the program in tests/linearizability, which `make linearizability` builds."""

import json
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support.server import ROOT
from support.waiting import wait_until


@contextmanager
def linearizable(endpoints):
    """Records a history while the block runs. It must be linearizable, and a broken copy not.

    Yields a function that waits for so many more groups of 200 writes. Servers may be killed
    meanwhile, but come back on the same ports, and one is up at the end.
    """
    with tempfile.NamedTemporaryFile() as output:
        command = [ROOT / "build/linearizability", *endpoints]

        def lines():
            return Path(output.name).read_text().splitlines()

        def grow(groups=1):
            wanted = len(lines()) + groups
            wait_until(lambda: len(lines()) >= wanted or recorder.poll(), "the history to grow")

        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=output) as recorder:
            grow()
            yield grow
        print(*lines()[-1:])
        assert recorder.returncode == 0
        verdict = json.loads(lines()[-1])
    assert (verdict["recorded"], verdict["broken"]) == ("Ok", "Illegal")
    assert min(verdict["applied"], verdict["condition_failed"]) > 0
