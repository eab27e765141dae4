"""How a request chooses its workspace."""

from support import Wire, expect_error, table_definition
from support.signing import Signer


def test_a_path_names_a_workspace_with_or_without_a_final_slash(start_server):
    server = start_server()
    with Wire(server.endpoint + "/w/one") as plain, Wire(server.endpoint + "/w/one/") as slashed:
        plain.call("CreateTable", table_definition("mine"))
        assert slashed.call("ListTables")["TableNames"] == ["mine"]
    assert server.wire().call("ListTables")["TableNames"] == []


def test_a_bad_name_never_reaches_the_default_workspace(endpoint):
    for path in ["/w", "/w/", "/w//", "/w/a/b", "/w/a%00", "/w/" + "a" * 129]:
        with Wire(endpoint + path) as wire, expect_error("ValidationException"):
            wire.call("ListTables")


def test_isolated_keys_and_regions_each_have_a_workspace(start_server):
    server = start_server("--isolate-keys")
    callers = [("a", "us-east-1"), ("a", "local"), ("b", "local"), ("b!", "local"), ("b?", "local")]
    for key, region in callers:
        client = server.client(aws_access_key_id=key, aws_secret_access_key="x", region_name=region)
        assert client.list_tables()["TableNames"] == []
        client.create_table(**table_definition("mine"))
        assert client.list_tables()["TableNames"] == ["mine"]
    by_path = Signer(server, "unused").send("ListTables", path="/w/a.local")
    assert by_path.result()["TableNames"] == ["mine"]
