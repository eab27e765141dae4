"""One timed run of wrk."""

import json
import signal
import subprocess
import time
from dataclasses import dataclass
from statistics import median

from bench.measure.pool import Pool
from bench.measure.process import Server
from bench.paths import SOURCES
from bench.results import Figure
from bench.wire import NotMeasuredError
from bench.workloads.tables import STAMP

# wrk notices that it is to stop only this often.
TICK_SECONDS = 0.1


@dataclass(frozen=True)
class Run:
    """What wrk counted, and the CPU time used meanwhile."""

    requests: int
    reply_length: int  # The mean, with the head.
    seconds: float
    server_cpu: float
    wrk_cpu: float
    latencies: list[float]

    @property
    def rate(self) -> float:
        """Requests a second."""
        return self.requests / self.seconds


def run_wrk(server: Server, pool: Pool, connections: int, seconds: float, serial: int) -> Run:
    """Raises NotMeasuredError unless every request that finished succeeded."""
    # Its own --duration, which takes whole seconds only, is just a backstop.
    command = ["wrk", "--threads=1", f"--connections={connections}", "--timeout=10"]
    command += [f"--duration={int(seconds) + 2}", f"--script={SOURCES / 'measure/replay.lua'}"]
    command += [server.address.url, "--", pool.path, STAMP, str(serial)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
        assert wrk.stdout
        cpu_at_start = wrk.stdout.readline()
        before = server.cpu_seconds()
        time.sleep(max(seconds - TICK_SECONDS / 2, TICK_SECONDS / 2))
        wrk.send_signal(signal.SIGINT)
        last_line = next((line for line in wrk.stdout if line.startswith("{")), None)
        server_cpu = server.cpu_seconds() - before
    server.settle()
    if not last_line:
        raise NotMeasuredError("wrk could not connect")
    counts = json.loads(last_line)
    if counts["refused"] or counts["lost"] or not counts["requests"]:
        raise NotMeasuredError(
            "{requests} replies, {refused} of them errors, and {lost} lost".format(**counts)
        )
    return Run(
        requests=counts["requests"],
        reply_length=counts["bytes"] // counts["requests"],
        seconds=counts["seconds"],
        server_cpu=server_cpu,
        wrk_cpu=counts["cpu"] - float(cpu_at_start),
        latencies=counts["latencies"],
    )


def summarise(runs: list[Run]) -> Figure:
    """The median of each quantity."""
    return Figure(
        value=median(run.rate for run in runs),
        samples=[round(run.rate, 1) for run in runs],
        cpu=median(run.server_cpu / run.requests * 1e6 for run in runs) or None,
        busy=median(run.server_cpu / run.seconds for run in runs) or None,
        wrk_busy=median(run.wrk_cpu / run.seconds for run in runs),
        latencies=[median(values) for values in zip(*(run.latencies for run in runs), strict=True)],
    )
