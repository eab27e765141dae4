"""Without credentials, a web page must not reach the data."""

import pytest

from support import expect_error

PAGE = "http://localhost:3000"
PREFLIGHT = {
    "Origin": PAGE,
    "Access-Control-Request-Method": "POST",
    "Access-Control-Request-Headers": "x-amz-target, amz-sdk-request",
}


def cors_headers(reply):
    return [name for name in reply.headers if name.lower().startswith("access-control-")]


def test_no_cors_headers_are_sent_unasked(wire):
    preflight = wire.request("OPTIONS", headers=PREFLIGHT)
    assert (preflight.status, cors_headers(preflight)) == (404, [])
    assert cors_headers(wire.send("ListTables", {}, {"Origin": PAGE})) == []


def test_listed_origins_are_allowed_and_no_others(start_server):
    wire = start_server("--cors", f"https://app.example, {PAGE}").wire()
    preflight = wire.request("OPTIONS", headers=PREFLIGHT)
    assert preflight.status == 200
    assert preflight.headers["Access-Control-Allow-Origin"] == PAGE
    assert preflight.headers["Access-Control-Allow-Headers"] == "x-amz-target, amz-sdk-request"

    error = wire.send("GetItem", {}, {"Origin": PAGE})
    assert (error.status, error.headers["Access-Control-Allow-Origin"]) == (400, PAGE)
    assert "x-amz-crc32" in error.headers["Access-Control-Expose-Headers"]

    for other in [PAGE + "0", "http://localhost", "null"]:
        assert cors_headers(wire.request("OPTIONS", headers={**PREFLIGHT, "Origin": other})) == []


def test_a_star_allows_every_origin(start_server):
    reply = start_server("--cors", "*").wire().send("ListTables", {}, {"Origin": PAGE})
    assert reply.headers["Access-Control-Allow-Origin"] == "*"


@pytest.mark.parametrize(
    "host", ["localhost", "LOCALHOST:80", "db.localhost:1", "127.0.0.1", "127.1.2.3:8", "[::1]:8"]
)
def test_loopback_names_are_served(wire, host):
    assert wire.send("ListTables", {}, {"Host": host, "Origin": f"http://{host}"}).status == 200


@pytest.mark.parametrize(
    "host", ["example.com:8000", "127.0.0.1.example.com", "localhost.example", "xlocalhost", ""]
)
def test_a_rebound_name_is_refused(wire, host):
    with expect_error("AccessDeniedException", "not a loopback name"):
        wire.send("ListTables", {}, {"Host": host}).result()
    assert wire.request("GET", "/metrics", headers={"Host": host}).status == 400


def test_no_auth_serves_any_name_to_programs_but_not_to_pages(start_server):
    wire = start_server("--no-auth", "--cors", PAGE).wire()
    assert wire.send("ListTables", {}, {"Host": "dynamodb:8000"}).status == 200
    assert wire.send("ListTables", {}, {"Host": "dynamodb:8000", "Origin": PAGE}).status == 200
    by_address = {"Host": "192.0.2.1:8000", "Origin": "http://192.0.2.1:8000"}
    assert wire.send("ListTables", {}, by_address).status == 200
    for origin in ["http://example.com:8000", "null"]:
        with expect_error("AccessDeniedException", "web page"):
            wire.send("ListTables", {}, {"Host": "example.com:8000", "Origin": origin}).result()
