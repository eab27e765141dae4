"""PynamoDB's models, indexes, optimistic locking and transactions."""

from datetime import datetime, timezone

import pytest
from pynamodb import attributes
from pynamodb.connection import Connection
from pynamodb.exceptions import PutError, TransactWriteError
from pynamodb.indexes import AllProjection, GlobalSecondaryIndex, LocalSecondaryIndex
from pynamodb.models import Model
from pynamodb.transactions import TransactGet, TransactWrite


class ByState(GlobalSecondaryIndex):
    class Meta:
        projection = AllProjection()

    state = attributes.UnicodeAttribute(hash_key=True)
    number = attributes.NumberAttribute(range_key=True)


class ByTime(LocalSecondaryIndex):
    class Meta:
        projection = AllProjection()

    customer = attributes.UnicodeAttribute(hash_key=True)
    placed = attributes.UTCDateTimeAttribute(range_key=True)


@pytest.fixture
def orders(endpoint, tables):
    """A model with orders 1 to 30. The higher the number, the earlier it was placed."""

    class Order(Model):
        class Meta:
            table_name = tables.name()
            host = endpoint
            billing_mode = "PAY_PER_REQUEST"

        customer = attributes.UnicodeAttribute(hash_key=True)
        number = attributes.NumberAttribute(range_key=True)
        state = attributes.UnicodeAttribute(default="open")
        placed = attributes.UTCDateTimeAttribute()
        labels = attributes.UnicodeSetAttribute(null=True)
        events = attributes.ListAttribute(default=list)
        address = attributes.MapAttribute(default=dict)
        version = attributes.VersionAttribute()
        by_state = ByState()
        by_time = ByTime()

    Order.create_table(wait=True)
    for number in range(1, 31):
        Order("ada", number, placed=datetime(2020, 1, 31 - number, tzinfo=timezone.utc)).save()
    return Order


def numbers(found):
    return [order.number for order in found]


def test_queries_page_through_the_table_and_its_indexes(orders):
    assert numbers(orders.query("ada", orders.number > 20, page_size=4)) == list(range(21, 31))
    assert numbers(orders.by_time.query("ada", page_size=7)) == list(range(30, 0, -1))
    assert orders.by_state.count("open", orders.number.between(5, 9)) == 5
    assert numbers(orders.scan(orders.number.is_in(3, 4, 99), page_size=8)) == [3, 4]


def test_a_batch_writes_and_reads_many_items(orders):
    with orders.batch_write() as batch:
        for order in orders.query("ada", orders.number > 2):
            batch.delete(order)
    assert sorted(numbers(orders.batch_get([("ada", n) for n in range(150)]))) == [1, 2]


def test_an_update_applies_its_actions_and_locks_out_stale_copies(orders):
    order, stale = orders.get("ada", 1), orders.get("ada", 1)
    order.update(
        [
            orders.labels.add({"gift"}),
            orders.events.set(orders.events.append(["paid"])),
            orders.address["city"].set("Zürich"),
        ]
    )
    assert (order.labels, order.events, order.version) == ({"gift"}, ["paid"], 2)
    assert order.address.as_dict() == {"city": "Zürich"}
    with pytest.raises(PutError) as raised:
        stale.save()
    assert raised.value.cause_response_code == "ConditionalCheckFailedException"


def test_a_transaction_applies_whole_or_not_at_all(orders, endpoint):
    connection = Connection(host=endpoint)

    def ship(*wanted):
        with TransactWrite(connection=connection) as transaction:
            for number in wanted:
                actions = [orders.state.set("shipped")]
                transaction.update(orders.get("ada", number), actions, orders.state == "open")

    ship(1, 2)
    with pytest.raises(TransactWriteError) as raised:
        ship(3, 2)
    codes = [reason and reason.code for reason in raised.value.cancellation_reasons]
    assert codes == [None, "ConditionalCheckFailed"]

    with TransactGet(connection=connection) as transaction:
        pair = [transaction.get(orders, "ada", number) for number in (2, 3)]
    assert [each.get().state for each in pair] == ["shipped", "open"]
    assert numbers(orders.by_state.query("shipped")) == [1, 2]
