"""A mixed load beside thousands of connections, some of them stalled."""

import itertools
import re
import resource
import select
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from mixed_load import Load, expect_sound

from server.raw_http import connect, head, post, read_reply
from support import SANITIZED, workers

# Within its headers, within its body, and with replies that it never takes.
STALLS = [post()[:40], head(30_000) + b" " * 20_000, post() * 200]
ROUND_SECONDS = 0.5
SECONDS_BETWEEN_CALLS = 20  # Well within the server's time-out.


def heap_megabytes(server):
    """Resident memory but for files, since the system may drop the store's pages at will."""
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"RssAnon:\s+(\d+)", status)[1]) / 1024


def paced(step):
    def take(wire):
        step(wire)
        time.sleep(0.02)

    return take


class Crowd(ExitStack):
    """Four connections in five make a call now and then. The others stall until dropped."""

    def __init__(self, server, size):
        super().__init__()
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2 * size), hard))
        self.server = server
        self.stalls = itertools.cycle(STALLS)
        self.stalled = {}
        self.hang_ups = select.poll()
        self.callback(lambda: [connection.close() for connection in self.stalled.values()])
        self.callers = itertools.cycle(
            [self.enter_context(connect(server)) for _ in range(size - size // 5)]
        )
        self.size, self.last_round = size, time.monotonic() - ROUND_SECONDS
        self.calls = self.dropped = 0
        for _ in range(size // 5):
            self.stall()

    def stall(self):
        connection = connect(self.server)
        connection.sendall(next(self.stalls))
        self.stalled[connection.fileno()] = connection
        self.hang_ups.register(connection, select.POLLRDHUP)

    def take_a_round(self):
        previous, self.last_round = self.last_round, time.monotonic()
        share = min((self.last_round - previous) / SECONDS_BETWEEN_CALLS, 0.5)
        callers = list(itertools.islice(self.callers, 1 + int(share * self.size)))
        for caller in callers:
            caller.sendall(post())
        assert {read_reply(caller).status for caller in callers} == {200}
        self.calls += len(callers)
        for descriptor, _ in self.hang_ups.poll(0):
            self.hang_ups.unregister(descriptor)
            self.stalled.pop(descriptor).close()
            self.dropped += 1
            self.stall()


@pytest.mark.parametrize("on_disk", [True, False], ids=["disk", "memory"])
def test_memory_stays_flat_and_everyone_is_served(start_server, tmp_path, scale, on_disk):
    server = start_server("--threads", 4, data=tmp_path / "data" if on_disk else None)
    load = Load(server.wire())
    seconds = scale(1.5, 120 if SANITIZED else 600 if on_disk else 300)
    steps = [paced(step) for step in [*load.steps, load.read, load.read]]
    heap = []
    with Crowd(server, scale(250, 5000)) as crowd, workers([server.endpoint], steps):
        end = time.monotonic() + seconds
        while time.monotonic() < end or len(heap) < 3:
            crowd.take_a_round()
            heap.append(heap_megabytes(server))
            time.sleep(ROUND_SECONDS)
        if on_disk:
            expect_sound(server.data)
    writes = load.check(server.wire())
    # By a third of the way, the first stalled connections have been dropped and replaced.
    early, late = max(heap[: len(heap) // 3]), max(heap)
    print(f"{seconds} s, {writes} writes verified, {crowd.calls} calls from the crowd,", end=" ")
    print(f"{crowd.dropped} stalled connections dropped.")
    print("Heap in MB:", *(round(sample) for sample in heap[:: len(heap) // 20 + 1]), end=". ")
    print(f"At most {early:.1f} in the first third, and {late:.1f} in all.")
    assert SANITIZED or late < early + scale(32, 4)
