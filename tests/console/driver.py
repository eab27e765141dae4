"""The console as a user works it: by the labels and roles on the page."""

import json
from urllib.parse import urlencode

from playwright.sync_api import expect

KEY_ID, SECRET = "consoleadmin", "an/admin+secret-for-the-console"
READER_ID, READER_SECRET = "consolereader", "a-reader-secret-for-the-console"
CREDENTIALS = f"""
[admin]
aws_access_key_id = {KEY_ID}
aws_secret_access_key = {SECRET}
access = admin

[reader]
aws_access_key_id = {READER_ID}
aws_secret_access_key = {READER_SECRET}
access = read
"""


class Console:
    def __init__(self, page, server):
        self.page = page
        self.server = server
        self.dialog = page.get_by_role("dialog")
        self.alert = page.get_by_role("alert")
        self.status = page.get_by_role("main").get_by_role("status")
        self.rows = page.locator("main tbody tr")

    def open(self, **parameters):
        self.page.goto(f"{self.server.endpoint}/console#{urlencode(parameters)}")

    def control(self, label):
        return self.page.get_by_label(label, exact=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def follow(self, name, among="Table"):
        links = self.page.get_by_role("navigation", name=among, exact=True)
        links.get_by_role("link", name=name, exact=True).click()
        expect(links.locator("[aria-current]")).to_have_text(name)

    def sign_in(self, key_id=KEY_ID, secret=SECRET):
        self.control("Access key ID").fill(key_id)
        self.control("Secret access key").fill(secret)
        self.press("Sign in")

    def submit(self, label):
        """Presses a dialog's button, and waits for it to succeed."""
        self.press(label)
        expect(self.dialog).to_have_count(0)

    def expect_text(self, text):
        expect(self.page.get_by_role("main")).to_contain_text(text)

    def expect_column(self, name, values):
        expect(self.rows).to_have_count(len(values))
        position = self.page.locator("main th").all_text_contents().index(name) + 1
        expect(self.rows.locator(f"td:nth-child({position})")).to_have_text(values)

    def read_item(self):
        return json.loads(self.control("Item").input_value())

    def write_item(self, item):
        self.control("Item").fill(json.dumps(item, ensure_ascii=False))

    def run_statement(self, statement):
        self.control("Statement").fill(statement)
        with self.page.expect_response(lambda reply: "Statement" in str(reply.request.post_data)):
            self.control("Statement").press("Control+Enter")
        expect(self.page.locator("[aria-busy]")).to_have_count(0)
