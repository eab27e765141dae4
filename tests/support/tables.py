"""Tables with names of their own, so that tests can share a server."""

import uuid

from support.errors import ApiError
from support.waiting import wait_until


def key_schema(keys):
    """["pk:S", "sk:N"] as a KeySchema."""
    return [
        {"AttributeName": key.rpartition(":")[0], "KeyType": key_type}
        for key, key_type in zip(keys, ("HASH", "RANGE"), strict=False)
    ]


def attribute_definitions(keys):
    types = dict(key.rsplit(":", 1) for key in keys)
    return [{"AttributeName": name, "AttributeType": kind} for name, kind in types.items()]


def index_definition(name, keys, projection="ALL"):
    """`projection` is ALL, KEYS_ONLY or a list of attribute names."""
    if isinstance(projection, str):
        projected = {"ProjectionType": projection}
    else:
        projected = {"ProjectionType": "INCLUDE", "NonKeyAttributes": projection}
    return {"IndexName": name, "KeySchema": key_schema(keys), "Projection": projected}


def table_definition(name, *keys, global_indexes=None, local_indexes=None, **members):
    """A CreateTable request. Keys are written "name:TYPE", and default to "pk:S" alone.

    Indexes are {name: keys}, or {name: (keys, projection)}. `members` are added as they are.
    """
    used = list(keys or ["pk:S"])
    request = {"TableName": name, "KeySchema": key_schema(used)}
    for member, indexes in (
        ("GlobalSecondaryIndexes", global_indexes),
        ("LocalSecondaryIndexes", local_indexes),
    ):
        for index, shape in (indexes or {}).items():
            arguments = (shape,) if isinstance(shape[0], str) else shape
            request.setdefault(member, []).append(index_definition(index, *arguments))
            used += arguments[0]
    if "ProvisionedThroughput" not in members:
        request["BillingMode"] = "PAY_PER_REQUEST"
    return {**request, "AttributeDefinitions": attribute_definitions(used), **members}


class Tables:
    """Makes tables through a Wire, and deletes them in `close`."""

    def __init__(self, wire):
        self._wire = wire
        self._names = []

    def name(self):
        """A new name. If the test creates that table itself, it is still deleted."""
        return self.adopt("t" + uuid.uuid4().hex[:16])

    def adopt(self, name):
        """Has `close` delete a table that was made elsewhere."""
        self._names.append(name)
        return name

    def create(self, *keys, items=(), **members):
        """Takes table_definition's arguments, writes `items`, and returns the table's name."""
        name = self.name()
        self._wire.call("CreateTable", table_definition(name, *keys, **members))
        self.wait_until_active(name)
        self.put(name, items)
        return name

    def put(self, name, items):
        requests = [{"PutRequest": {"Item": item}} for item in items]
        for start in range(0, len(requests), 25):
            batch = {name: requests[start : start + 25]}
            assert not self._wire.call("BatchWriteItem", RequestItems=batch)["UnprocessedItems"]

    def wait_until_active(self, name):
        """Waits for the table and all its global indexes."""

        def active():
            table = self._wire.call("DescribeTable", TableName=name)["Table"]
            indexes = [index["IndexStatus"] for index in table.get("GlobalSecondaryIndexes", [])]
            return {table["TableStatus"], *indexes} == {"ACTIVE"}

        wait_until(active, f"{name} to be ACTIVE")

    def close(self):
        for name in self._names:
            try:
                table = self._wire.call("DescribeTable", TableName=name)["Table"]
                if table.get("DeletionProtectionEnabled"):
                    self._wire.call("UpdateTable", TableName=name, DeletionProtectionEnabled=False)
                wait_until(lambda name=name: self._try_to_delete(name), f"{name} to be deleted")
            except ApiError as error:
                if error.type != "ResourceNotFoundException":
                    raise

    def _try_to_delete(self, name):
        """False while the table or one of its indexes is being filled."""
        try:
            return self._wire.call("DeleteTable", TableName=name)
        except ApiError as error:
            if error.type != "ResourceInUseException":
                raise
            return False
