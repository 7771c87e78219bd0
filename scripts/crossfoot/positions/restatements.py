"""What has moved a signed period, and the records behind it."""

from collections.abc import Mapping

from crossfoot import local
from crossfoot.ledger.ledger import Ledger
from crossfoot.local import Row
from crossfoot.money import plain_number
from crossfoot.positions.totals import period_rows
from crossfoot.sql import render

SHOWN_RECORDS = 100


def record_restatements(ledger: Ledger, built: Mapping[str, tuple[str, Row]]) -> None:
    """Compare `cells` with every standing sign-off. `built` gives each position's relation and declaration."""
    if not ledger.rows("from signoffs limit 1"):
        return
    ledger.add_query("restatement_changes", render("positions/restatement.sql"))
    moved = f"select distinct signoff, model from ({ledger.drafted('restatement_changes')})"
    for row in ledger.rows(
        f"select model, signoffs.* from ({moved}) inner join signoffs using (signoff) order by signoff, model"
    ):
        engine, model = ledger.engine, row["model"]
        signed = f"select * from {engine.kept(row['kept'][model])}"
        current = (
            period_rows(*built[model], row["first_day"], row["last_day"]) if model in built else f"{signed} where false"
        )
        engine.fetch(signed, ledger.db, "signed_rows")
        engine.fetch(current, ledger.db, "current_rows")
        columns = {side: list(local.column_types(ledger.db, f"{side}_rows")) for side in ("signed", "current")}
        ledger.add_query(
            "restated_records", render("positions/moved_records.sql", signoff=row["signoff"], model=model, **columns)
        )
        message = f"{row['domain']} {row['period']}, signed by {row['person']}, has moved; see `crossfoot restatements`"
        ledger.add("notices", [{"topic": "restated", "message": message}])


def list_restatements(ledger: Ledger, domain: str | None = None, period: str | None = None) -> list[Row]:
    """A month takes in its signed days, and a day the signed month that holds it."""
    found = ledger.rows(
        "from restatements where coalesce(domain = $1, true) and coalesce(starts_with(period, $2) or starts_with($2, "
        "period), true) "
        "order by signoff, model, position_group::varchar, currency, measure",
        domain, period,
    )  # fmt: skip
    records = {key: _records(ledger, *key) for key in {(row["signoff"], row["model"]) for row in found}}
    return [_describe(row, records[row["signoff"], row["model"]]) for row in found]


def _records(ledger: Ledger, signoff: int, model: str) -> list[Row]:
    return ledger.rows(
        "select side, record, copies from restated_records where signoff = $1 and model = $2 and entry = "
        "(select max(entry) from restatement_changes where signoff = $1 and model = $2) order by line",
        signoff, model,
    )  # fmt: skip


def _describe(row: Row, records: list[Row]) -> Row:
    group = row["position_group"]
    own = [each for each in records if all(each["record"].get(name, value) == value for name, value in group.items())]
    return {
        **{name: row[name] for name in ("domain", "period", "model")},
        "group": group,
        **{name: row[name] for name in ("measure", "currency", "is_money")},
        **{name: plain_number(row[name]) for name in ("signed", "current", "delta")},
        **{name: row[name] for name in ("run_id", "signoff", "signed_again")},
        "record_count": len(own),
        "records": own[:SHOWN_RECORDS],
    }
