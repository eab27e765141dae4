"""From an empty server to a watched stream, with text that tries to be something else."""

import pytest
from driver import KEY_ID, SECRET
from playwright.sync_api import expect

PARTITION = "<img src=x onerror=alert(1)>"
SORT = "__proto__"
KEY_TEXT = "\"'></td><script>alert(2)</script> &amp; #a=b&c ?%20 $& 🙂"
MARKUP_NAME = "<b>a.b[0] #0 :0 ?</b>"
BEFORE = "</textarea><svg onload=alert(3)>"
AFTER = "<a href='javascript:alert(4)'>\u202eclick</a>"

KEY = {PARTITION: {"S": KEY_TEXT}, SORT: {"N": "1"}}
ITEM = {**KEY, MARKUP_NAME: {"S": BEFORE}, "constructor": {"M": {"<i>": {"SS": ["<u>"]}}}}
NEIGHBOUR = {PARTITION: {"S": "other"}, SORT: {"N": "2"}}


def expect_only_text(console):
    markup = ":is(main, dialog) :is(img, script, svg, b, i, u, a:not([href^='#']))"
    expect(console.page.locator(markup)).to_have_count(0)


def create_table(console):
    console.expect_text("No tables yet")
    console.press("Create table")
    console.control("Table name").fill("Hostile")
    console.control("Partition key").fill(PARTITION)
    console.control("Sort key").fill(SORT)
    console.control("Sort key type").select_option("Number")
    console.submit("Create")
    console.expect_text("This table is empty")
    for item in (ITEM, NEIGHBOUR):
        console.press("New item")
        console.write_item(item)
        console.submit("Save")
    expect(console.rows).to_have_count(2)


def query(console):
    console.control("Operation").select_option("Query")
    console.control("Partition key value").fill(KEY_TEXT)
    console.press("Add filter")
    console.control("Filter attribute").fill(MARKUP_NAME)
    console.control("Filter value").fill(BEFORE)
    console.press("Run")
    console.expect_column(PARTITION, [KEY_TEXT])
    console.expect_column("constructor", ['{<i>: <<"<u>">>}'])


def edit(console):
    console.press("Open")
    assert console.read_item() == ITEM
    expect_only_text(console)
    console.write_item({**ITEM, MARKUP_NAME: {"S": AFTER}})
    console.submit("Save")
    console.expect_text("No item matches")


def select(console):
    console.follow("PartiQL", among="Views")
    quoted = KEY_TEXT.replace("'", "''")
    console.run_statement(f"""SELECT * FROM "Hostile" WHERE "{PARTITION}" = '{quoted}'""")
    console.expect_column(MARKUP_NAME, [AFTER])


def watch(console, client):
    console.follow("Hostile", among="Tables")
    console.follow("Stream")
    console.expect_text("Waiting for changes")
    client.put_item(TableName="Hostile", Item=ITEM)
    changes = console.page.get_by_role("article")
    expect(changes).to_have_count(1)
    expect(changes).to_contain_text(f"MODIFY{KEY_TEXT}")
    expect(changes.locator("del")).to_have_text(AFTER)
    expect(changes.locator("ins")).to_have_text(BEFORE)

    console.press("From the oldest")
    expect(changes).to_have_count(4)


@pytest.mark.parametrize("fixture", ["console", "guarded_console"])
def test_create_query_edit_select_and_watch(fixture, request):
    console = request.getfixturevalue(fixture)
    client = console.server.client(aws_access_key_id=KEY_ID, aws_secret_access_key=SECRET)
    console.open()
    if fixture == "guarded_console":
        console.sign_in()

    for step in (create_table, query, edit, select):
        step(console)
        expect_only_text(console)
    stored = client.get_item(TableName="Hostile", Key=KEY)["Item"]
    assert stored == {**ITEM, MARKUP_NAME: {"S": AFTER}}

    watch(console, client)
    expect_only_text(console)
    console.follow("Settings")
    console.expect_text(PARTITION)
    expect_only_text(console)
    console.follow("Metrics", among="Views")
    console.expect_text("ExecuteStatement")
