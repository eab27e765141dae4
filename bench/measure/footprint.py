"""What a server takes to start, and the disk: its speed, the space used, and reading from it."""

import os
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from statistics import median

from bench.measure.loading import load
from bench.measure.memory_limit import memory_limit
from bench.measure.pool import Pool
from bench.measure.process import running, scratch
from bench.measure.trial import Trial, size_remarks
from bench.options import Options
from bench.programs import Program
from bench.results import Figure
from bench.wire import Client
from bench.workloads.rows import Kind, Row
from bench.workloads.tables import Table

MOST_STARTS = 15
PAGE = 4096
SETTLING_SECONDS = 5  # For the page cache to fill up, before a limit on it is timed.


def start(row: Row, program: Program, options: Options) -> Figure:
    """Time until ListTables is answered, or resident memory at that moment."""
    samples: list[float] = []
    deadline = time.monotonic() + options.seconds
    while not samples or (len(samples) < MOST_STARTS and time.monotonic() < deadline):
        with (
            scratch() as folder,
            running(program, row.setup, folder, options) as server,
            Client(server.address) as client,
        ):
            client.call("ListTables", {})
            seconds = time.perf_counter() - server.started
            is_time = row.kind is Kind.START_TIME
            samples.append(seconds * 1e3 if is_time else server.resident_bytes() / 1e6)
    return Figure(median(samples), samples=samples)


def sync_rate(options: Options) -> Figure:
    """Overwrites of one page, each synced, a second."""
    with scratch() as folder, (folder / "page").open("wb", buffering=0) as file:
        count, started = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - started) < options.seconds:
            os.pwrite(file.fileno(), os.urandom(PAGE), 0)
            os.fdatasync(file.fileno())
            count += 1
    return Figure(count / elapsed)


def _leave_on_disk(row: Row, program: Program, folder: Path, options: Options) -> Table:
    table = program.table_for(row.table, row.setup, options)
    unlimited = replace(row.setup, memory_limit=0)
    with running(program, unlimited, folder, options) as server, ExitStack() as cleanup:
        load(server, table, cleanup)
    return table


def _data_files(folder: Path) -> list[Path]:
    return [path for path in (folder / "data").rglob("*") if path.is_file()]


def disk_bytes(row: Row, program: Program, options: Options) -> Figure:
    """The blocks that a stopped server's files take, for each item."""
    with scratch() as folder:
        table = _leave_on_disk(row, program, folder, options)
        used = sum(path.stat().st_blocks * 512 for path in _data_files(folder))
    return Figure(used / table.count, remarks=size_remarks(table, row))


def _evict(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


class ColdRates:
    """Rows on cold files. They only read, so each server's files are made once for them all."""

    def __init__(self, cleanup: ExitStack) -> None:
        self._cleanup = cleanup
        self._stored: dict[tuple[str, Table], tuple[Path, Table]] = {}

    def _files(self, row: Row, program: Program, options: Options) -> tuple[Path, Table]:
        key = (program.name, row.table)
        if key not in self._stored:
            folder = self._cleanup.enter_context(scratch())
            self._stored[key] = folder, _leave_on_disk(row, program, folder, options)
        return self._stored[key]

    def measure(self, row: Row, program: Program, options: Options) -> Figure:
        """The rate of a server just started on files that are not in the page cache."""
        with memory_limit(row.setup.memory_limit):
            pass  # If there can be no limit, say so before loading.
        folder, table = self._files(row, program, options)
        for path in _data_files(folder):
            _evict(path)
        with (
            running(program, row.setup, folder, options) as server,
            closing(Pool(row, table, server.address.host)) as pool,
        ):
            trial = Trial(row, program, server, table, pool)
            if row.setup.memory_limit:
                trial.time(SETTLING_SECONDS)
                trial.runs.clear()
            # Without a limit, a second run would find the first one's pages in the cache.
            for _ in range(options.rounds if row.setup.memory_limit else 1):
                trial.time(options.seconds)
            return trial.figure()
