"""Concurrent clients."""

import http.client
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from support.waiting import wait_until
from support.wire import Wire


@contextmanager
def workers(endpoints, steps, *, survive_kill=False):
    """While the block runs, calls each `step(wire)` again and again on a thread of its own.

    Yields a wait_until that also ends when a worker does. A worker's exception is raised after
    the block; with `survive_kill`, a lost connection only ends that worker.
    """
    stopping = threading.Event()

    def repeat(step):
        with Wire(*endpoints) as wire:
            try:
                while not stopping.is_set():
                    step(wire)
            except (OSError, http.client.HTTPException):
                if not survive_kill:
                    raise

    def run_until(condition):
        wait_until(lambda: condition() or any(future.done() for future in futures))
        for future in futures:
            if future.done():
                future.result()
                raise AssertionError("a worker lost its connection before any kill")

    with ThreadPoolExecutor(len(steps)) as pool:
        futures = [pool.submit(repeat, step) for step in steps]
        try:
            yield run_until
        finally:
            stopping.set()
    for future in futures:
        future.result()
