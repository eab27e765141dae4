"""The tests that hold for the embedded engine, on a cluster."""

import os
import subprocess
import sys

from support.server import BINARY, ROOT


def test_the_engine_keeps_the_stores_promises(cluster, database):
    stores = f"{cluster.location(database, 0)} {cluster.location(database, 1)}"
    environment = {**os.environ, "STATOR_TEST_STORES": stores}
    subprocess.run([BINARY.parent / "cluster_store_test"], env=environment, check=True)


def test_the_behaviour_suite_passes_over_two_servers(endpoints):
    environment = {**os.environ, "STATOR_TEST_ENDPOINTS": ",".join(endpoints)}
    command = [sys.executable, "-m", "pytest", "--quiet", "--numprocesses=3", "--dist=worksteal"]
    subprocess.run(command, cwd=ROOT, env=environment, check=True)
