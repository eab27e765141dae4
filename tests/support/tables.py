"""Requests that define tables, and tables with names of their own for a shared server."""

import uuid

from support.errors import ApiError
from support.values import in_order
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


def vector_index(name, dimensions=3, distance="COSINE", **members):
    """An index of the attribute `v`."""
    return {
        "IndexName": name,
        "VectorAttribute": {"AttributeName": "v"},
        "Dimensions": dimensions,
        "DistanceFunction": distance,
        "Projection": {"ProjectionType": "ALL"},
        **members,
    }


def provisioned(read, write=None):
    units = {"ReadCapacityUnits": read, "WriteCapacityUnits": write or read}
    return {"ProvisionedThroughput": units}


def with_stream(view="NEW_AND_OLD_IMAGES"):
    return {"StreamSpecification": {"StreamEnabled": True, "StreamViewType": view}}


def add_index(name, key, **members):
    """The members of an UpdateTable that creates a global index."""
    return {
        "AttributeDefinitions": attribute_definitions([key]),
        "GlobalSecondaryIndexUpdates": [{"Create": index_definition(name, [key]) | members}],
    }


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


def describe(wire, table):
    return wire.call("DescribeTable", TableName=table)["Table"]


def enable_recovery(wire, table):
    enabled = {"PointInTimeRecoveryEnabled": True}
    wire.call("UpdateContinuousBackups", TableName=table, PointInTimeRecoverySpecification=enabled)


def scan_all(wire, table):
    return in_order(wire.items("Scan", TableName=table))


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
            table = describe(self._wire, name)
            indexes = [index["IndexStatus"] for index in table.get("GlobalSecondaryIndexes", [])]
            return {table["TableStatus"], *indexes} == {"ACTIVE"}

        wait_until(active, f"{name} to be ACTIVE")

    def close(self):
        for name in self._names:
            try:
                table = describe(self._wire, name)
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
