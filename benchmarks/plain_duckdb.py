"""The least that a first delivery takes: hash, load, check keys and controls, append, and copy for readers."""

import hashlib
import json
import sys
from pathlib import Path

import duckdb

COLUMNS = {
    "payment_id": "varchar",
    "version": "integer",
    "agent_id": "varchar",
    "policy_id": "varchar",
    "method": "varchar",
    "paid_on": "date",
    "amount": "decimal(18,2)",
}


def main(delivery: Path) -> None:
    for resource in json.loads((delivery / "datapackage.json").read_text())["resources"]:
        with (delivery / resource["path"]).open("rb") as file:
            assert resource["hash"] == "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
    db = duckdb.connect()
    db.execute("set enable_progress_bar = false")
    db.execute(
        "create table landed as select * exclude (amount), (amount * 100)::bigint as amount_minor "
        "from read_csv(?, header = true, columns = ?)",
        [str(delivery / "payments.csv"), COLUMNS],
    )
    assert not db.execute(
        "select payment_id from landed group by 1 having count(*) > 1 or payment_id is null"
    ).fetchall()
    found = db.execute("select agent_id, count(*), sum(amount_minor) from landed group by 1 order by 1").fetchall()
    claimed = "select agent_id, row_count, amount * 100 from read_csv(?, types = {'amount': 'decimal'}) order by 1"
    assert found == db.execute(claimed, [str(delivery / "totals.csv")]).fetchall()
    db.execute("attach 'replica.duckdb'; create table replica.payments as from landed; checkpoint replica")
    db.execute(
        "attach 'published.duckdb'; create table published.result as from replica.payments; checkpoint published"
    )
    print(json.dumps(db.execute("select count(*), sum(amount_minor) from published.result").fetchone()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
