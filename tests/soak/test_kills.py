"""kill -9 amid writes, transactions, a backfill and expiry."""

import random
import time

from mixed_load import EXPIRING, Load, expect_sound, partition

from support import wait_until, workers


def test_kills_lose_nothing_and_leave_the_store_sound(start_server, tmp_path, scale):
    server = start_server(data=tmp_path / "data")
    load = Load(server.wire())
    kills = scale(4, 500)
    acknowledged = amid_backfill = 0
    for _ in range(kills):
        with workers([server.endpoint], load.steps, survive_kill=True) as run_until:
            run_until(lambda: all(writer.acknowledged for writer in load.writers))
            time.sleep(random.uniform(0, 0.1))
            server.kill()
        expect_sound(server.data)
        server.start()
        with server.wire() as wire:
            amid_backfill += load.added_index_status(wire) == "CREATING"
            acknowledged += load.check(wire)
    wire = server.wire()
    wait_until(lambda: not partition(wire, load.table, EXPIRING), "expiry to catch up")
    wait_until(lambda: load.added_index_status(wire) != "CREATING", "the backfill to end")
    summary = expect_sound(server.data)
    print(f"{kills} kills, {amid_backfill} seen to cut a backfill short,", end=" ")
    print(f"{acknowledged} acknowledged writes verified. {summary}")
