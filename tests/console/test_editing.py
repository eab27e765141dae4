"""An edit loses nothing: neither a digit nor someone else's write."""

import json

import pytest
from playwright.sync_api import expect

KEY = {"pk": {"S": "a"}}
ITEM = {**KEY, "count": {"N": "1"}, "note": {"S": "first"}}
EVERY_TYPE = {
    **KEY,
    "digits": {"N": "1234567890123456789012345678901234567.8"},
    "text": {"S": "CRLF\r\n NUL\0 tab\t \\ \u2028 𝄞 "},
    "empty": {"S": ""},
    "bytes": {"B": "AP8QgA=="},
    "no": {"BOOL": False},
    "nothing": {"NULL": True},
    "strings": {"SS": ["", "a:b"]},
    "numbers": {"NS": ["9" * 38]},
    "blobs": {"BS": ["AA==", "/w=="]},
    "nested": {"L": [{"M": {"__proto__": {"L": []}}}, {"M": {}}, {"N": "9007199254740993"}]},
}


@pytest.fixture
def edit(console, tables):
    """Opens the editor, by its link, on a new table that holds `item`. Returns the table."""

    def open_editor(item):
        table = tables.create(items=[item])
        console.open(table=table, item=json.dumps(KEY))
        expect(console.dialog).to_be_visible()
        return table

    return open_editor


def test_every_type_survives_an_edit_and_a_copy(console, wire, edit):
    table = edit(EVERY_TYPE)
    [original] = wire.items("Scan", TableName=table)
    console.expect_column("digits", [EVERY_TYPE["digits"]["N"]])
    assert console.read_item() == original

    edited = {**original, "digits": {"N": "9" * 37 + "8"}, "added": {"B": "/v8="}}
    del edited["empty"]
    console.write_item(edited)
    console.submit("Save")
    assert wire.items("Scan", TableName=table) == [edited]

    console.press("Open")
    console.control("Item").fill(console.control("Item").input_value().replace('"a"', '"b"'))
    console.submit("Save as a copy")
    copy = wire.call("GetItem", TableName=table, Key={"pk": {"S": "b"}})["Item"]
    assert copy == {**edited, "pk": {"S": "b"}}


def test_an_item_too_wide_for_an_expression_can_be_edited(console, wire, edit):
    item = {**KEY, **{f"attribute {n}": {"N": str(n)} for n in range(1000)}}
    table = edit(item)
    console.expect_text("and 951 more")
    console.write_item({**item, "attribute 7": {"S": "seven"}})
    console.submit("Save")
    assert wire.items("Scan", TableName=table) == [{**item, "attribute 7": {"S": "seven"}}]


def test_a_save_fails_if_the_item_has_changed(console, wire, tables, edit):
    table = edit(ITEM)
    console.write_item({**ITEM, "note": {"S": "mine"}})
    for theirs in ([{**ITEM, "count": {"N": "2"}}], [{**ITEM, "new": {"N": "2"}}], [KEY], []):
        wire.call("DeleteItem", TableName=table, Key=KEY)
        tables.put(table, theirs)
        console.press("Save")
        expect(console.alert).to_contain_text("has changed")
        assert wire.items("Scan", TableName=table) == theirs


@pytest.mark.parametrize(
    ("operation", "buttons"), [("UpdateItem", ["Save"]), ("DeleteItem", ["Delete…", "Delete"])]
)
def test_a_change_at_the_last_moment_is_kept(console, wire, tables, edit, operation, buttons):
    table = edit(ITEM)
    theirs = {**ITEM, "count": {"N": "2"}}

    def write_first(route):
        if route.request.headers["x-amz-target"].endswith(operation):
            tables.put(table, [theirs])
        route.continue_()

    console.page.route(f"{console.server.endpoint}/", write_first)
    console.write_item({**ITEM, "note": {"S": "mine"}})
    for name in buttons:
        console.press(name)
    expect(console.alert).to_contain_text("has changed")
    assert wire.items("Scan", TableName=table) == [theirs]


def test_a_bad_edit_is_explained_and_changes_nothing(console, wire, edit):
    table = edit(ITEM)
    for text, button, complaint in [
        ("{", "Save", "SyntaxError"),
        ("[]", "Save", "An item is a JSON object"),
        (json.dumps({**ITEM, "count": 2}), "Save", "“count” needs a type"),
        (json.dumps({**ITEM, "count": {"N": "1" * 39}}), "Save", "ValidationException"),
        (json.dumps({**ITEM, "count": {"N": 2}}), "Save", "SerializationException"),
        (json.dumps({**ITEM, "pk": {"S": "b"}}), "Save", "key cannot change"),
        (json.dumps(KEY), "Save as a copy", "exists already"),
    ]:
        console.control("Item").fill(text)
        console.press(button)
        expect(console.alert).to_contain_text(complaint)
    assert wire.items("Scan", TableName=table) == [ITEM]


def test_deleting_an_item_asks_first(console, wire, edit):
    table = edit(ITEM)
    console.press("Delete…")
    expect(console.dialog).to_have_accessible_name("Delete this item?")
    assert wire.items("Scan", TableName=table) == [ITEM]
    console.submit("Delete")
    console.expect_text("This table is empty")
