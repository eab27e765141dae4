"""A call, and the ways in which its reply is held against the generated data."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from bench.wire import API_2012, Client, Json, WrongAnswerError, encode
from bench.workloads.keys import Keys
from bench.workloads.tables import Table


@dataclass(frozen=True)
class Answer:
    """A reply, with what a check needs to see whether a write took effect."""

    reply: Json
    stamp: str
    client: Client


Check = Callable[[Answer], None]


@dataclass(slots=True)
class Call:
    """One request and its check."""

    operation: str
    request: Json
    check: Check
    api: str = API_2012

    @property
    def target(self) -> str:
        """The X-Amz-Target."""
        return f"{self.api}.{self.operation}"

    def body(self) -> bytes:
        """The request as JSON, with its stamps still to fill in."""
        return encode(self.request).encode()


# Makes the calls of one step of a workload: most often a single call.
Step = Callable[[Keys], list[Call]]


def expect(found: object, wanted: object) -> None:
    """Raises WrongAnswerError unless the two are equal."""
    if found != wanted:
        raise WrongAnswerError(f"wrong answer: {found!r:.120} for {wanted!r:.120}")


def returns(
    table: Table,
    numbers: Iterable[int],
    items_of: Callable[[Json], list[Json]],
    only: tuple[str, ...] = (),
) -> Check:
    """The reply holds these items in this order: all of each but its stamp, or `only` some."""

    def check(answer: Answer) -> None:
        found = items_of(answer.reply)
        wanted = [table.item(number) for number in numbers]
        expect(len(found), len(wanted))
        for item, model in zip(found, wanted, strict=True):
            stamped = {**model, "stamp": item.get("stamp", "any stamp")}
            expect(item, {name: stamped[name] for name in only} if only else stamped)

    return check


def by_number(items: list[Json]) -> list[Json]:
    """Items of a reply whose order is the server's choice."""
    return sorted(items, key=lambda item: int(item["score"]["N"]))


def returns_page(table: Table, limit: int) -> Check:
    """The reply holds `limit` different items of the table, or fewer and no further page."""

    def check(answer: Answer) -> None:
        items = answer.reply["Items"]
        if answer.reply.keys() & {"LastEvaluatedKey", "NextToken"}:
            expect(len(items), limit)
        numbers = sorted({int(item["score"]["N"]) for item in items})
        returns(table, numbers, lambda _: by_number(items))(answer)

    return check


def _stored(name: str, key: Json, answer: Answer) -> Json | None:
    request = {"TableName": name, "Key": key, "ConsistentRead": True}
    item: Json | None = answer.client.call("GetItem", request).get("Item")
    return item


def writes(table: Table, name: str, numbers: list[int]) -> Check:
    """These items are now stored whole, with the call's stamp."""

    def check(answer: Answer) -> None:
        for number in numbers:
            expect(_stored(name, table.key(number), answer), table.item(number, answer.stamp))

    return check


def inserts(name: str, item: Json) -> Check:
    """This item is now stored, with the call's stamp as its partition key."""

    def check(answer: Answer) -> None:
        key = {"pk": {"S": answer.stamp}, "sk": item["sk"]}
        expect(_stored(name, key, answer), {**item, **key})

    return check


def deletes(name: str, key: Json) -> Check:
    """This item is now gone."""
    return lambda answer: expect(_stored(name, key, answer), None)
