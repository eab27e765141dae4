"""One workspace of a server: clients for it, and its test controls."""

import http.client
import json
import os
import uuid
from collections.abc import Mapping
from contextlib import closing
from functools import cache, cached_property
from typing import Any, Literal
from urllib.parse import quote, urlsplit

REGION = "us-east-1"
KEY = "local"

FaultKind = Literal[
    "Throttle",
    "Unprocessed",
    "ShortPage",
    "TransactionConflict",
    "InternalError",
    "Delay",
    "LostReply",
    "Lag",
]


class ControlError(Exception):
    """The server refused a test control."""


@cache
def offline_session() -> Any:
    """A boto3 session that reads none of the user's profiles or keys.

    It is shared, since loading DynamoDB's model takes longer than most tests. boto3 is imported
    here so that test runs which never ask for stator do not pay for it.
    """
    import boto3
    import botocore.session

    unset = {
        "profile": (None, None, None, None),
        "config_file": (None, None, os.devnull, None),
        "credentials_file": (None, None, os.devnull, None),
    }
    return boto3.Session(
        KEY, KEY, region_name=REGION, botocore_session=botocore.session.Session(unset)
    )


class Workspace:
    """A separate database within a server, with its own clock and faults."""

    def __init__(self, server_endpoint: str, name: str | None = None) -> None:
        self.name = name or uuid.uuid4().hex
        self.endpoint = f"{server_endpoint}/w/{quote(self.name, safe='')}"

    @cached_property
    def client(self) -> Any:
        """A boto3 client for DynamoDB."""
        return self.new_client()

    @cached_property
    def resource(self) -> Any:
        """A boto3 resource for DynamoDB."""
        return offline_session().resource("dynamodb", **self._settings({}))

    def new_client(self, service: str = "dynamodb", **config: Any) -> Any:
        """Also for "dynamodbstreams". `config` is as for botocore's Config."""
        return offline_session().client(service, **self._settings(config))

    def _settings(self, config: Mapping[str, Any]) -> dict[str, Any]:
        from botocore.config import Config

        return {"endpoint_url": self.endpoint, "config": Config(**{"proxies": {}, **config})}

    @property
    def environment(self) -> dict[str, str | None]:
        """Variables under which any AWS SDK comes here and has no real key. None means unset."""
        services = ("", "_DYNAMODB", "_DYNAMODB_STREAMS")
        return {
            **{f"AWS_ENDPOINT_URL{service}": self.endpoint for service in services},
            "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "false",
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": KEY,
            "AWS_REGION": REGION,
            "AWS_DEFAULT_REGION": REGION,
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_PROFILE": None,
            "AWS_DEFAULT_PROFILE": None,
            "AWS_SESSION_TOKEN": None,
        }

    def reset(self, *, keep_tables: bool = False) -> None:
        """Empties the workspace, and puts its clock and faults back as they were."""
        self._control("Reset", KeepTables=keep_tables)

    def snapshot(self, name: str) -> None:
        self._control("Snapshot", Name=name)

    def restore(self, name: str) -> None:
        """Brings back this workspace's snapshot of that name or, failing that, another's."""
        self._control("Restore", Name=name)

    def delete_snapshot(self, name: str) -> None:
        self._control("DeleteSnapshot", Name=name)

    def advance_clock(self, seconds: float) -> float:
        """Returns the workspace's time, once all that fell due has happened."""
        return float(self._control("AdvanceClock", Seconds=seconds)["Now"])

    def hold_expiry(self, hold: bool = True) -> None:
        """Keeps expired items readable, as AWS does for a while."""
        self._control("HoldExpiry", Hold=hold)

    def add_fault(
        self,
        kind: FaultKind,
        *,
        operation: str | None = None,
        table: str | None = None,
        key: Mapping[str, Mapping[str, str]] | None = None,
        nth: int | None = None,
        times: int | None = None,
        rate: float | None = None,
        seed: int | None = None,
        limit: int | None = None,
        seconds: float | None = None,
    ) -> None:
        """`key` is in DynamoDB's JSON, with binary values in base64."""
        matching = {"Operation": operation, "TableName": table, "Key": key and dict(key)}
        striking = {"Nth": nth, "Times": times, "Rate": rate, "Seed": seed}
        self._control("AddFault", Kind=kind, **matching, **striking, Limit=limit, Seconds=seconds)

    def clear_faults(self) -> None:
        self._control("ClearFaults")

    def delete(self) -> None:
        """Removes the workspace, with its snapshots."""
        self._control("DeleteWorkspace")

    def _control(self, name: str, **members: object) -> Any:
        url = urlsplit(self.endpoint)
        headers = {"Content-Type": "application/x-amz-json-1.0", "X-Amz-Target": f"Stator.{name}"}
        with closing(http.client.HTTPConnection(url.netloc)) as connection:
            connection.request("POST", url.path, json.dumps(members).encode(), headers)
            response = connection.getresponse()
            reply = json.load(response)
        if response.status != 200:
            raise ControlError(reply.get("message") or reply.get("Message") or reply["__type"])
        return reply
