"""All rows, and choosing among them."""

from fnmatch import fnmatchcase

from bench.workloads import core, wide
from bench.workloads.rows import Row

SUITES = {"core": core.ROWS, "wide": wide.ROWS}
ROWS = [*core.ROWS, *wide.ROWS]


def select(patterns: list[str]) -> list[Row]:
    """The rows that any pattern names: a suite, a group, or a row's name with wildcards."""
    chosen: set[Row] = set()
    for pattern in patterns:
        matches = SUITES.get(pattern) or [
            row
            for row in ROWS
            if fnmatchcase(row.name, pattern) or row.name.startswith(f"{pattern}/")
        ]
        if not matches:
            raise LookupError(f"no suite, group or row is called {pattern}: see `list`")
        chosen.update(matches)
    return [row for row in ROWS if row in chosen]
