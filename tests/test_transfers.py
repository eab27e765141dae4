"""Concurrent transfers between accounts never change the total."""

import random
import uuid

from support import ApiError, Tables, workers

ACCOUNTS = [f"account-{number}" for number in range(6)]
OPENING_BALANCE = 100
KILLS = 5


def unless_cancelled(wire, operation, actions, reasons):
    """The reply, or None if the transaction was cancelled for one of `reasons`."""
    try:
        return wire.call(operation, TransactItems=actions)
    except ApiError as error:
        codes = {reason["Code"] for reason in error.body.get("CancellationReasons", [])} - {"None"}
        if not codes or not codes <= reasons:
            raise
        return None


class Bank:
    """Each transfer also writes a receipt, to another table, in the same transaction."""

    def __init__(self, tables):
        balance = {"N": str(OPENING_BALANCE)}
        self.accounts = tables.create(
            items=[{"pk": {"S": a}, "balance": balance} for a in ACCOUNTS]
        )
        self.receipts = tables.create()
        self.acknowledged, self.refused, self.audits = set(), set(), []

    def steps(self):
        rngs = map(random.Random, range(4))
        return [*(lambda wire, rng=rng: self.transfer(wire, rng) for rng in rngs), self.audit]

    def has_done_more(self):
        """A condition that holds after 60 more transfers and 10 more audits."""
        transfers, audits = len(self.acknowledged) + 60, len(self.audits) + 10
        return lambda: len(self.acknowledged) >= transfers and len(self.audits) >= audits

    def transfer(self, wire, rng):
        payer, payee = rng.sample(ACCOUNTS, 2)
        amount, name = {"N": str(rng.randint(1, 80))}, uuid.uuid4().hex
        receipt = {"pk": {"S": name}, "from": {"S": payer}, "to": {"S": payee}, "amount": amount}
        # The debit comes last, so that its failure has earlier actions to undo.
        actions = [
            {"Put": {"TableName": self.receipts, "Item": receipt}},
            self._change(payee, "+", amount),
            self._change(payer, "-", amount, ConditionExpression="balance >= :amount"),
        ]
        reasons = {"ConditionalCheckFailed", "TransactionConflict"}
        reply = unless_cancelled(wire, "TransactWriteItems", actions, reasons)
        (self.refused if reply is None else self.acknowledged).add(name)

    def _change(self, account, sign, amount, **members):
        update = {
            "TableName": self.accounts,
            "Key": {"pk": {"S": account}},
            "UpdateExpression": f"SET balance = balance {sign} :amount",
            "ExpressionAttributeValues": {":amount": amount},
        }
        return {"Update": {**update, **members}}

    def audit(self, wire):
        gets = [{"Get": {"TableName": self.accounts, "Key": {"pk": {"S": a}}}} for a in ACCOUNTS]
        if reply := unless_cancelled(wire, "TransactGetItems", gets, {"TransactionConflict"}):
            balances = [int(response["Item"]["balance"]["N"]) for response in reply["Responses"]]
            assert sum(balances) == OPENING_BALANCE * len(ACCOUNTS)
            assert min(balances) >= 0
            self.audits.append(balances)

    def check_at_rest(self, wire):
        """The receipts are of all that was acknowledged, and they explain every balance."""
        receipts = wire.items("Scan", TableName=self.receipts, ConsistentRead=True)
        names = {receipt["pk"]["S"] for receipt in receipts}
        assert self.acknowledged <= names
        assert not self.refused & names
        expected = dict.fromkeys(ACCOUNTS, OPENING_BALANCE)
        for receipt in receipts:
            expected[receipt["from"]["S"]] -= int(receipt["amount"]["N"])
            expected[receipt["to"]["S"]] += int(receipt["amount"]["N"])
        self.audits.clear()
        self.audit(wire)
        assert self.audits == [list(expected.values())]


def test_transfers_keep_their_total(endpoints, tables, wire):
    bank = Bank(tables)
    with workers(endpoints, bank.steps()) as run_until:
        run_until(bank.has_done_more())
        run_until(lambda: bank.refused)
    bank.check_at_rest(wire)


def test_transfers_keep_their_total_across_kills(start_server, tmp_path):
    server = start_server(data=tmp_path / "data")
    bank = Bank(Tables(server.wire()))
    for _ in range(KILLS):
        with workers([server.endpoint], bank.steps(), survive_kill=True) as run_until:
            run_until(bank.has_done_more())
            server.kill()
        server.start()
        bank.check_at_rest(server.wire())
