"""How one run measures."""

from dataclasses import dataclass, replace

from bench.workloads.tables import Table


@dataclass(frozen=True)
class Options:
    """The settings that every measurement reads."""

    servers: tuple[str, ...]
    endpoint: str | None
    seconds: float
    rounds: int
    most_items: int | None
    peer_megabytes: int
    server_core: int

    def sized(self, table: Table) -> Table:
        """The table, cut down if this is only a trial of the benchmarks themselves."""
        if not self.most_items:
            return table
        copies = max(1, min(table.copies, self.most_items // table.count))
        return replace(table, count=min(table.count, self.most_items), copies=copies)
