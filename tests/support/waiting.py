"""Waiting for what happens in the background."""

import time

# Only a failing test waits this long, so it can be generous to a slow machine.
PATIENCE_SECONDS = 120


def wait_until(condition, what="the condition", *, seconds=PATIENCE_SECONDS):
    """Calls `condition` until it returns something true, and returns that."""
    deadline = time.monotonic() + seconds
    pause = 0.002
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(pause)
        pause = min(pause * 2, 0.1)
    return result
