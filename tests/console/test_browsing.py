"""Tables, Scan and Query, links, workspaces and metrics."""

import re

import pytest
from playwright.sync_api import expect

from support import Tables, Wire


def texts(numbers):
    return [str(number) for number in numbers]


@pytest.fixture
def table(tables):
    items = [
        {"pk": {"S": "a"}, "n": {"N": str(n)}, "parity": {"S": "odd" if n % 2 else "even"}}
        for n in range(60)
    ]
    items[7]["lucky"] = {"BOOL": True}
    indexes = {"by-parity": (["parity:S", "n:N"], "KEYS_ONLY")}
    return tables.create("pk:S", "n:N", items=items, global_indexes=indexes)


def test_a_filtered_scan_pages_shows_its_cost_and_has_a_link(console, table):
    console.open(table=table)
    console.press("Add filter")
    for key in (*"parity", "Tab", "Tab", "Tab", *"odd", "Enter"):
        console.page.keyboard.press(key)
    expect(console.status).to_have_text("12 items returned · 25 read · 0.5 capacity units")
    console.press("Next")
    console.expect_column("n", texts(range(25, 50, 2)))
    link = console.page.url
    console.press("Next")
    console.expect_column("n", texts(range(51, 60, 2)))
    expect(console.button("Next")).to_be_disabled()
    console.press("Previous")
    console.expect_column("n", texts(range(25, 50, 2)))

    console.page.goto("about:blank")
    console.page.goto(link)
    console.expect_column("n", texts(range(25, 50, 2)))
    expect(console.control("Filter value")).to_have_value("odd")


def test_a_query_on_an_index_opens_the_whole_item(console, table):
    console.open(table=table)
    console.control("Source").select_option("by-parity")
    console.control("Operation").select_option("Query, descending")
    console.control("Partition key value").fill("odd")
    console.control("Sort key operator").select_option("between")
    console.control("Sort key value").fill("2")
    console.control("Sort key upper value").fill("7")
    console.press("Run")
    console.expect_column("n", ["7", "5", "3"])

    console.button("Open").first.press("Enter")
    assert console.read_item()["lucky"] == {"BOOL": True}
    console.page.keyboard.press("Escape")
    expect(console.button("Open").first).to_be_focused()


def test_purge_and_delete_need_the_name(console, wire, table):
    console.open()
    expect(console.rows.locator("td")).to_contain_text([table, "pkSnN", "by-parity", "60"])
    console.open(table=table, tab="settings")
    expect(console.rows).to_contain_text("KEYS_ONLY")
    confirmation = console.control(f"Type {table} to confirm")
    console.press("Purge…")
    confirmation.fill("yes")
    console.press("Purge")
    expect(console.alert).to_contain_text("not the table's name")
    assert len(wire.items("Scan", TableName=table)) == 60
    confirmation.fill(table)
    console.submit("Purge")
    console.expect_text("This table is empty")

    console.follow("Settings")
    console.press("Delete…")
    confirmation.fill(table)
    console.submit("Delete")
    console.expect_text("No tables yet")


def test_a_link_fills_in_a_statement_without_running_it(console, wire, tables):
    table = tables.create(items=[{"pk": {"S": "a"}}])
    statement = f"DELETE FROM {table} WHERE pk = 'a'"
    console.open(view="partiql", statement=statement)
    expect(console.control("Statement")).to_have_value(statement)
    console.run_statement(f"SELECT * FROM {table}")
    console.expect_column("pk", ["a"])
    console.run_statement("SELEC")
    expect(console.alert).to_contain_text("ValidationException")
    console.run_statement(statement)
    console.expect_text("Done")
    assert wire.items("Scan", TableName=table) == []


def test_a_stream_can_be_turned_on(console, tables):
    table = tables.create()
    console.open(table=table, tab="stream")
    console.press("Turn on the stream")
    console.expect_text("Waiting for changes")
    tables.put(table, [{"pk": {"S": "a"}}])
    expect(console.page.get_by_role("article")).to_contain_text("INSERT")


def test_the_workspace_switch_shows_another_database(console, table):
    with Wire(f"{console.server.endpoint}/w/other") as wire:
        other = Tables(wire).create()
    console.open()
    console.expect_column("Name", [table])
    console.page.get_by_role("combobox", name="Workspace").select_option("other")
    console.expect_column("Name", [other])
    console.follow(other, among="Tables")
    console.expect_text("This table is empty")

    console.open(workspace="..")
    expect(console.alert).to_contain_text("not a workspace name")


def test_metrics_plot_what_the_server_counts(console, wire):
    console.open(view="metrics")
    expect(console.page.get_by_role("img", name="Latency")).to_be_visible()
    for _ in range(7):
        wire.send("GetItem", {"TableName": "absent", "Key": {"pk": {"S": "a"}}})
    cells = console.rows.filter(has_text="GetItem").locator("td")
    duration = re.compile(r"^[\d.]+ [µm]?s$")
    expect(cells).to_have_text(["GetItem", "7", "7", duration, duration])
    for line in console.page.locator("svg path").all():
        expect(line).to_have_attribute("d", re.compile(r"^M[\d.]+,[\d.]+h0"))


def test_failures_say_what_went_wrong(console):
    console.open(table="absent")
    expect(console.alert).to_contain_text("ResourceNotFoundException")
    console.server.stop()
    console.press("Try again")
    expect(console.alert).to_contain_text("The server did not answer")
