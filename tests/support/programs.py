"""Other programs as clients."""

import subprocess

import pytest

from support.server import ROOT
from support.waiting import PATIENCE_SECONDS


def run_program(*command, cwd=ROOT, **options):
    """Requires the command to succeed, and returns its CompletedProcess."""
    __tracebackhide__ = True
    command = [str(word) for word in command]
    result = subprocess.run(
        command,
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        timeout=5 * PATIENCE_SECONDS,
        check=False,
        **options,
    )
    if result.returncode != 0:
        pytest.fail(
            f"{command} ended with {result.returncode}:\n{result.stdout[-2000:]}\n{result.stderr}"
        )
    return result


def python_with_boto_2():
    """The system's, or a skip: boto 2 runs on today's Python only with a distribution's patches."""
    python = "/usr/bin/python3"
    if subprocess.run([python, "-c", "import boto"], check=False).returncode:
        pytest.skip("needs the system package python3-boto")
    return python
