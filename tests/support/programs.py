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
