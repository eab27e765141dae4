"""Running the stator program."""

import os
import subprocess
import sys
from pathlib import Path

from stator_db.workspace import Workspace

READY = "stator listening on "


def binary() -> str:
    """The program that the package carries, unless STATOR_BINARY names another."""
    return os.environ.get("STATOR_BINARY") or str(Path(__file__).parent / "native/bin/stator")


def main() -> None:
    os.execv(binary(), ["stator", *sys.argv[1:]])


class Server:
    """A server in memory, on a free loopback port. It stops when this process ends, however."""

    def __init__(self, *flags: str) -> None:
        # The server stops when its standard input closes, which the kernel sees to.
        self._process = subprocess.Popen(
            [binary(), "serve", "--memory", "--port=0", "--exit-with-stdin", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={
                name: value for name, value in os.environ.items() if not name.startswith("STATOR_")
            },
            text=True,
        )
        # With --load, a line for each table comes first.
        line = next((line for line in self._process.stdout or () if line.startswith(READY)), None)
        if not line:
            self.close()
            raise RuntimeError("stator did not start. Its reason is on standard error.")
        self.endpoint = line.removeprefix(READY).split()[0]
        self.pid = self._process.pid

    def workspace(self, name: str | None = None) -> Workspace:
        """A separate database, which is empty unless `name` has been used before."""
        return Workspace(self.endpoint, name)

    def close(self) -> None:
        with self._process:
            self._process.terminate()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
