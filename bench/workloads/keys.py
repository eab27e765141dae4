"""Which items a run of calls touches."""

import itertools
import random
from enum import Enum, auto
from functools import cache

from bench.workloads.tables import ITEMS_IN_PARTITION, Table

# Of a larger table, a uniform sample of this size is used: far more than any CPU cache holds.
MOST_KEYS = 500_000


class Spread(Enum):
    """How popular each item is."""

    UNIFORM = auto()
    ZIPFIAN = auto()  # YCSB's distribution, with the popular items scattered.
    LATEST = auto()  # The same, with the items loaded last the most popular.
    HOT = auto()  # One item.


@cache
def _sequence(count: int, spread: Spread) -> list[int]:
    generator = random.Random(count)
    if spread is Spread.HOT:
        return [count // 2]
    shuffled = generator.sample(range(count), min(count, MOST_KEYS))
    if spread is Spread.UNIFORM:
        return shuffled
    ranked = shuffled if spread is Spread.ZIPFIAN else sorted(shuffled, reverse=True)
    weights = [rank**-0.99 for rank in range(1, len(ranked) + 1)]
    return generator.choices(ranked, weights, k=len(ranked))


class Keys:
    """Deals out item numbers. Uniform ones do not repeat until all have been dealt."""

    def __init__(self, table: Table, spread: Spread = Spread.UNIFORM) -> None:
        self.table = table
        self.random = random.Random(1)
        sequence = _sequence(table.count, spread)
        self._numbers = itertools.cycle(sequence)
        self._left = max(len(sequence), table.copies * 10)

    @property
    def covered(self) -> bool:
        """Whether the calls made so far reach all over the table."""
        return self._left <= 0

    def table_name(self) -> str:
        """One of the table's copies."""
        copies = self.table.copies
        return self.table.name(self.random.randrange(copies) if copies > 1 else 0)

    def one(self, reach: int = 1) -> int:
        """An item, for a call that counts as covering `reach` of them."""
        self._left -= reach
        return next(self._numbers)

    def many(self, count: int) -> list[int]:
        """Items for one batch."""
        return [self.one() for _ in range(count)]

    def partition(self) -> range:
        """The items under one partition key."""
        # Partitions are drawn with repeats, so it takes several times their number to meet all.
        first = self.one(reach=ITEMS_IN_PARTITION // 8) // ITEMS_IN_PARTITION * ITEMS_IN_PARTITION
        return range(first, first + ITEMS_IN_PARTITION)
