"""The envelope: methods, content types, encodings, and what every reply carries."""

import gzip
import json
import re
import zlib

import pytest
from raw_http import LIST_TABLES, connect, head, post, read_reply

from support import expect_error, table_definition

MAX_BODY = 16 * 1024 * 1024
JSON_HEADERS = {"Content-Type": "application/x-amz-json-1.0", "X-Amz-Target": LIST_TABLES}
GZIP = {"Content-Encoding": "gzip"}


def test_every_reply_has_a_checksum_and_an_id_of_its_own(wire):
    replies = [
        wire.request("GET", "/"),
        wire.request("GET", "/missing"),
        wire.request("GET", "/metrics"),
        wire.request("GET", "/", headers={"Host": "example.com"}),
        wire.send("ListTables", b"{"),
        *(wire.send("ListTables", {}) for _ in range(100)),
    ]
    for reply in replies:
        assert reply.headers["x-amz-crc32"] == str(zlib.crc32(reply.raw))
        assert re.fullmatch("[0-9A-Z]{52}", reply.headers["x-amzn-RequestId"])
    assert len({reply.headers["x-amzn-RequestId"] for reply in replies}) == len(replies)


def test_get_says_healthy(wire):
    reply = wire.request("GET", "/")
    assert (reply.status, reply.raw) == (200, b"healthy: dynamodb.us-east-1.amazonaws.com ")


@pytest.mark.parametrize(
    ("method", "content_type"),
    [
        ("PUT", "application/json"),
        ("DELETE", "application/json"),
        ("OPTIONS", "application/json"),
        ("POST", "text/plain"),
        ("POST", "application/x-amz-json-1.1"),
        ("POST", "application/jsonx"),
    ],
)
def test_other_methods_and_content_types_are_not_found(wire, method, content_type):
    reply = wire.request(method, body=b"{}", headers={**JSON_HEADERS, "Content-Type": content_type})
    assert (reply.status, reply.raw) == (404, b"<UnknownOperationException/>\n")


@pytest.mark.parametrize("content_type", ["application/json", "application/x-amz-json-1.0"])
def test_the_reply_has_the_content_type_of_the_request(wire, content_type):
    reply = wire.send("ListTables", {}, {"Content-Type": f" {content_type} ; charset=utf-8"})
    assert (reply.status, reply.headers["Content-Type"]) == (200, content_type)


@pytest.mark.parametrize("authorization", [None, "AWS4-", "Bearer x", "AWS4- Credential=/////"])
def test_any_credentials_or_none_are_accepted(wire, authorization):
    assert wire.send("ListTables", {}, {"Authorization": authorization}).status == 200


@pytest.mark.parametrize(
    ("signed", "in_arn"),
    [
        ("eu-west-2", "eu-west-2"),
        ("us-gov-west-1", "us-gov-west-1"),
        ("0", "us-east-1"),
        ("localhost", "us-east-1"),
        ('a:"-b-1', "us-east-1"),
    ],
)
def test_arns_take_the_signed_region_if_it_is_one(wire, tables, signed, in_arn):
    definition = table_definition(tables.name())
    authorization = f"AWS4-HMAC-SHA256 Credential=a/20270101/{signed}/dynamodb/aws4_request"
    created = wire.send("CreateTable", definition, {"Authorization": authorization}).result()
    assert created["TableDescription"]["TableArn"].split(":")[3] == in_arn


def test_chunked_and_gzip_bodies_arrive_whole_and_replies_are_not_compressed(wire, tables):
    table = tables.create()
    item = {"pk": {"S": "a"}, "text": {"S": "".join(map(str, range(50_000)))}}
    packed = gzip.compress(json.dumps({"TableName": table, "Item": item}).encode())
    chunks = (packed[start : start + 1000] for start in range(0, len(packed), 1000))
    headers = {**JSON_HEADERS, **GZIP, "X-Amz-Target": "DynamoDB_20120810.PutItem"}
    assert wire.request("POST", body=chunks, headers=headers).status == 200

    get = {"TableName": table, "Key": {"pk": item["pk"]}}
    assert wire.send("GetItem", get, {"Accept-Encoding": "gzip"}).result() == {"Item": item}


@pytest.mark.parametrize(
    "body", [b"", b"{}", gzip.compress(b"{}")[:-1], gzip.compress(b"{}") * 2], ids=len
)
def test_a_broken_gzip_body_is_refused(wire, body):
    with expect_error("SerializationException", "gzip"):
        wire.send("ListTables", body, GZIP).result()


def test_an_unknown_encoding_is_refused(wire):
    with expect_error("SerializationException", "Content-Encoding"):
        wire.send("ListTables", {}, {"Content-Encoding": "br"}).result()


@pytest.mark.parametrize(("size", "status"), [(MAX_BODY, 200), (MAX_BODY + 1, 413)])
def test_the_limit_on_a_body_holds_however_it_is_sent(wire, size, status):
    body = b"{}".ljust(size)
    assert wire.send("ListTables", body).status == status
    assert wire.send("ListTables", gzip.compress(body, 1), GZIP).status == status
    assert wire.request("POST", body=iter([body]), headers=JSON_HEADERS).status == status


def test_too_many_headers_are_refused(wire):
    assert wire.send("ListTables", {}, {f"x-{n}": "1" for n in range(100)}).status == 413


def test_a_client_that_asks_is_told_whether_to_continue(start_server):
    with connect(start_server()) as connection:
        connection.sendall(head(2, "Expect: 100-continue"))
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(b"{}")
        assert read_reply(connection).status == 200

        connection.sendall(head(MAX_BODY + 1, "Expect: 100-continue"))
        assert read_reply(connection).status == 413


def test_pipelined_requests_are_all_answered(start_server):
    with connect(start_server()) as connection:
        connection.sendall(post() * 500 + head(2, "Connection: close") + b"{}")
        with connection.makefile("rb") as replies:
            assert replies.read().count(b"HTTP/1.1 200 OK") == 501
