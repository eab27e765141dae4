"""Backups and restores of a table that two servers keep writing to."""

from loads import Transfers, persist, run_until_progress, scan

from support import workers
from support.tables import enable_recovery


def test_copies_hold_whole_transfers(endpoints, wire, tables):
    transfers = Transfers(tables)
    source = transfers.table
    # Enough to spread the accounts over several steps.
    tables.put(source, [{"pk": {"S": str(n)}, "balance": {"N": "0"}} for n in range(500)])
    enable_recovery(wire, source)
    recovered, restored = tables.name(), tables.name()

    with workers(endpoints, [transfers.step, transfers.step]) as run_until:
        run_until_progress(run_until, [transfers], 5)
        backup = persist(lambda: wire.call("CreateBackup", TableName=source, BackupName="busy"))
        arn = {"BackupArn": backup["BackupDetails"]["BackupArn"]}
        latest = {"SourceTableName": source, "UseLatestRestorableTime": True}
        persist(lambda: wire.call("RestoreTableToPointInTime", latest, TargetTableName=recovered))
        tables.wait_until_active(recovered)
        run_until(lambda: b"AVAILABLE" in wire.send("DescribeBackup", arn).raw)
    wire.call("RestoreTableFromBackup", arn, TargetTableName=restored)
    tables.wait_until_active(restored)

    for copy in [recovered, restored]:
        balances = [int(item["balance"]["N"]) for item in scan(wire, copy)]
        assert (len(balances), sum(balances)) == (500 + Transfers.ACCOUNTS, 0)
        assert any(balances)
