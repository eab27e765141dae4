"""The core suite: the rows with speed targets of their own."""

from dataclasses import replace

from bench.workloads import api_2011, api_2012, partiql
from bench.workloads.checks import Step
from bench.workloads.rows import DURABLE, Kind, Row, Targets
from bench.workloads.tables import Table

PRODUCTS = Table("products", 100_000)
INDEXED = Table("indexed", 100_000, indexes=1)


def with_2011(row: Row, step: Step) -> list[Row]:
    """A row, and the same work in API 2011-12-05."""
    title = f"{row.title}, API 2011"
    return [row, replace(row, name=f"{row.name}-2011", title=title, step=step, peers_from=row.name)]


def _read(name: str, title: str, step: Step, times_peer: float, of_no_work: float) -> Row:
    return Row(f"reads/{name}", title, PRODUCTS, step, Targets(times_peer, of_no_work))


# Name, title, the step in each API version, and the share of the no-work server in memory.
WRITES = [
    ("put", "PutItem", api_2012.put, api_2011.put, 0.50),
    ("update", "UpdateItem with a condition", api_2012.update, api_2011.update, 0.40),
    ("batch-write", "BatchWriteItem, 25 items", api_2012.batch_write, api_2011.batch_write, 0.07),
]

ROWS = [
    *with_2011(_read("query", "Query, 100 items", api_2012.query, 10, 0.40), api_2011.query),
    *with_2011(
        _read("batch-get", "BatchGetItem, 100 keys", api_2012.batch_get, 10, 0.13),
        api_2011.batch_get,
    ),
    *with_2011(_read("get", "GetItem", api_2012.get, 3, 0.70), api_2011.get),
    _read("filter", "Query, filter and projection, 10 of 100", api_2012.query_filtered, 10, 0.18),
    Row(
        "reads/index",
        "Query on an index, 50 items",
        INDEXED,
        api_2012.query_index,
        Targets(10, 0.4),
    ),
    *with_2011(_read("scan", "Scan, 1,000 items", api_2012.scan, 10, 0.35), api_2011.scan),
    Row(
        "reads/partiql",
        "PartiQL key look-up",
        PRODUCTS,
        partiql.get,
        Targets(times_peer=2, base="reads/get", of_base=0.8),
    ),
    *(
        row
        for name, title, step, old_step, share in WRITES
        for row in with_2011(
            Row(f"writes/{name}", title, PRODUCTS, step, Targets(3, share)), old_step
        )
    ),
    *(
        row
        for name, title, step, old_step, _ in WRITES
        for row in with_2011(
            Row(f"durable/{name}", f"{title}, durable", PRODUCTS, step, setup=DURABLE), old_step
        )
    ),
    Row("connections/1", "GetItem, 1 connection", PRODUCTS, connections=1),
    *(
        Row(
            f"connections/{count}",
            f"GetItem, {count:,} connections",
            PRODUCTS,
            targets=Targets(times_peer=2, base="reads/get", of_base=0.5),
            connections=count,
        )
        for count in (128, 256, 1000)
    ),
    Row(
        "start/time",
        "Start to first reply",
        PRODUCTS,
        targets=Targets(below=5),
        kind=Kind.START_TIME,
    ),
    Row(
        "start/memory",
        "Resident memory after the first reply",
        PRODUCTS,
        targets=Targets(below=8),
        kind=Kind.START_MEMORY,
    ),
]
