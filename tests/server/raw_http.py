"""HTTP by hand, for requests that no client library would send."""

import http.client
import re
import socket

from support import Reply
from support.waiting import PATIENCE_SECONDS

LIST_TABLES = "DynamoDB_20120810.ListTables"


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=PATIENCE_SECONDS)


def head(length, *more, target=LIST_TABLES):
    lines = [
        "POST / HTTP/1.1",
        "Host: localhost",
        "Content-Type: application/x-amz-json-1.0",
        f"X-Amz-Target: {target}",
        f"Content-Length: {length}",
        *more,
    ]
    return "\r\n".join([*lines, "", ""]).encode()


def post(body=b"{}", target=LIST_TABLES):
    return head(len(body), target=target) + body


def read_reply(connection):
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return Reply(response.status, response.headers, response.read())


def is_closed(connection):
    """Waits for the server's next move, and tells whether that was to hang up."""
    try:
        return connection.recv(1) == b""
    except ConnectionResetError:
        return True


def metrics(wire):
    """Each series of /metrics, by its name and labels."""
    text = wire.request("GET", "/metrics").raw.decode()
    return {
        name: float(value) for name, value in re.findall(r"^(\w\S*) (\S+)$", text, re.MULTILINE)
    }
