"""Exact nearest neighbours by NumPy: a program of its own, run by an interpreter that has it.

Reads the task as JSON, and prints the answers and the searches done in a second.
"""

import json
import sys
import time

import numpy as np  # type: ignore[import-not-found, unused-ignore]
import threadpoolctl  # type: ignore[import-not-found, import-untyped, unused-ignore]


def main() -> None:
    """The vectors are scaled to unit length beforehand, so a search is one product."""
    task = json.load(sys.stdin)
    components = np.array(task["components"], dtype=np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(components, task["dimensions"])
    vectors = np.ascontiguousarray(windows[: task["count"]])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)

    def search(number: int) -> list[int]:
        scores = vectors @ vectors[number]
        best = np.argpartition(scores, -task["top"])[-task["top"] :]
        return [int(found) for found in best[np.argsort(-scores[best])]]

    answers = [search(number) for number in task["queries"]]
    count, started = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - started) < task["seconds"]:
        search(task["queries"][count % len(answers)])
        count += 1
    libraries = threadpoolctl.threadpool_info()
    kernels = ", ".join(str(library.get("architecture")) for library in libraries)
    version = f"{np.__version__} with OpenBLAS's {kernels} kernel"
    json.dump({"answers": answers, "rate": count / elapsed, "version": version}, sys.stdout)


if __name__ == "__main__":
    main()
