"""The files that anyone may fetch, and the data that only a key opens."""

from driver import KEY_ID, READER_ID, READER_SECRET, SECRET
from playwright.sync_api import expect

from support import ROOT, table_definition

TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg"}


def test_each_file_is_served_whole_under_the_policy(guarded_console):
    wire = guarded_console.server.wire()
    files = {f"/console/{file.name}": file for file in (ROOT / "console").iterdir()}
    for path, file in {**files, "/console/": files["/console/index.html"]}.items():
        reply = wire.request("GET", path)
        assert reply.raw == file.read_bytes()
        assert reply.headers["Content-Type"].startswith(TYPES[file.suffix])
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
        assert "unsafe" not in reply.headers["Content-Security-Policy"]
    for path in ("/console/absent.js", "/console/../CMakeLists.txt"):
        assert wire.request("GET", path).status >= 400


def test_no_string_can_become_markup(console, context):
    with context.new_page() as page:
        page.goto(f"{console.server.endpoint}/console")
        script = "try { document.body.innerHTML = '<b>' } catch (error) { error.message }"
        assert "TrustedHTML" in page.evaluate(script)


def test_the_secret_is_neither_sent_nor_kept(guarded_console):
    console, page = guarded_console, guarded_console.page
    sent = []
    page.on(
        "request", lambda request: sent.append((request.url, request.headers, request.post_data))
    )
    console.open()
    console.sign_in(secret="wrong")
    expect(console.alert).to_contain_text("InvalidSignatureException")
    console.sign_in()
    console.expect_text("No tables yet")

    assert KEY_ID in str(sent)
    assert "secret-for-the-console" not in str(sent) + page.url + page.content()
    assert page.context.storage_state(indexed_db=True) == {"cookies": [], "origins": []}
    assert page.evaluate("sessionStorage.length") == 0
    console.press("Sign out")
    expect(console.control("Secret access key")).to_have_value("")


def test_a_read_only_key_follows_a_link_but_cannot_write(guarded_console):
    console = guarded_console
    client = console.server.client(aws_access_key_id=KEY_ID, aws_secret_access_key=SECRET)
    client.create_table(**table_definition("Orders"))
    client.put_item(TableName="Orders", Item={"pk": {"S": "a"}})
    console.open(table="Orders")
    console.sign_in(READER_ID, READER_SECRET)
    console.press("Open")
    console.write_item({"pk": {"S": "a"}, "n": {"N": "1"}})
    console.press("Save")
    expect(console.alert).to_contain_text("AccessDeniedException")
