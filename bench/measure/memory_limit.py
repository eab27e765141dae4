"""Running a server within a limit on its memory, page cache included."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

from bench.programs import Command
from bench.wire import NotMeasuredError

CONTROLLER = Path("/sys/fs/cgroup/memory")  # In version 1 of cgroups.


def _own_group() -> Path | None:
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if "memory" in controllers.split(","):
            return CONTROLLER / path.lstrip("/")
    return None


@contextmanager
def _group_within(parent: Path, limit: int) -> Iterator[Path]:
    group = Path(mkdtemp(prefix="bench-", dir=parent))
    try:
        (group / "memory.limit_in_bytes").write_text(str(limit))
        yield group
    finally:
        group.rmdir()


@contextmanager
def memory_limit(limit: int) -> Iterator[Command]:
    """What to put before a command, which must end within the block. Zero is no limit."""
    if not limit:
        yield []
    elif Path("/run/systemd/system").is_dir():
        manager = "--user" if os.geteuid() else "--system"
        yield ["systemd-run", manager, "--scope", "--quiet", "-p", f"MemoryMax={limit}"]
    elif (parent := _own_group()) and os.access(parent, os.W_OK):
        with _group_within(parent, limit) as group:
            yield ["sh", "-c", 'echo $$ >"$0" && exec "$@"', group / "cgroup.procs"]
    else:
        raise NotMeasuredError("a memory limit needs systemd, or a writable cgroup of version 1")
