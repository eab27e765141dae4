"""A client with no SDK in the way: JSON in, JSON out, every reply's checksum verified."""

import http.client
import itertools
import json
import zlib
from dataclasses import dataclass
from urllib.parse import urlsplit

from support.errors import ApiError
from support.waiting import PATIENCE_SECONDS

API_2011 = "DynamoDB_20111205"
API_2012 = "DynamoDB_20120810"
STREAMS_API = "DynamoDBStreams_20120810"

HEADERS = {
    "Content-Type": "application/x-amz-json-1.0",
    "X-Amz-Date": "20270101T000000Z",
    "Authorization": (
        "AWS4-HMAC-SHA256 Credential=local/20270101/us-east-1/dynamodb/aws4_request, "
        "SignedHeaders=host;x-amz-date;x-amz-target, Signature=" + "0" * 64
    ),
}


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    raw: bytes

    def json(self):
        return json.loads(self.raw)

    def result(self):
        """The body of a success. Raises ApiError for anything else."""
        __tracebackhide__ = True
        if self.status != 200:
            raise ApiError(self.status, self.json())
        return self.json()


class Wire:
    """Keep-alive connections to one endpoint, or to several in turn. For one thread.

    A dead server raises OSError or http.client.HTTPException; the next call reconnects.
    """

    def __init__(self, *endpoints, api=API_2012):
        self.api = api
        self._routes = [
            (http.client.HTTPConnection(url.netloc, timeout=PATIENCE_SECONDS), url.path or "/")
            for url in map(urlsplit, endpoints)
        ]
        self._turns = itertools.cycle(self._routes)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        for connection, _ in self._routes:
            connection.close()

    def request(self, method, path=None, body=None, headers=None):
        """Any HTTP request, with nothing added and nothing checked."""
        connection, endpoint_path = next(self._turns)
        try:
            connection.request(method, path or endpoint_path, body, headers or {})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        except (OSError, http.client.HTTPException):
            connection.close()
            raise

    def send(self, operation, body, headers=None):
        """Posts `body` (bytes go as they are) and returns the Reply, whatever its status.

        An operation with a dot in it is a whole X-Amz-Target. A header set to None is left out.
        """
        target = operation if "." in operation else f"{self.api}.{operation}"
        merged = {**HEADERS, "X-Amz-Target": target, **(headers or {})}
        reply = self.request(
            "POST",
            body=body if isinstance(body, bytes) else json.dumps(body).encode(),
            headers={name: value for name, value in merged.items() if value is not None},
        )
        assert reply.headers["x-amz-crc32"] == str(zlib.crc32(reply.raw)), reply
        assert reply.headers["x-amzn-RequestId"], reply
        return reply

    def call(self, operation, body=None, /, **members):
        """call("GetItem", TableName=..., Key=...) returns the reply's body or raises ApiError."""
        __tracebackhide__ = True
        return self.send(operation, {**(body or {}), **members}).result()

    def pages(self, operation, body=None, /, **members):
        """Each page of a Query or Scan."""
        request = {**(body or {}), **members}
        while True:
            page = self.call(operation, request)
            yield page
            if "LastEvaluatedKey" not in page:
                return
            request["ExclusiveStartKey"] = page["LastEvaluatedKey"]

    def items(self, operation, body=None, /, **members):
        """The items of all pages of a Query or Scan."""
        return [item for page in self.pages(operation, body, **members) for item in page["Items"]]
