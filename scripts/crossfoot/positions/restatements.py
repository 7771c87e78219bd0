"""What has moved a signed period, and the records behind it."""

from collections.abc import Iterator, Mapping

from crossfoot import local
from crossfoot.ledger.ledger import Ledger
from crossfoot.local import Row
from crossfoot.money import plain_number
from crossfoot.positions.totals import period_rows
from crossfoot.sql import render

SHOWN_RECORDS = 100
NOT_DECLARED = "not declared"
FOLLOWED = {"signoff": "bigint", "model": "varchar", "successor": "varchar", "measures": "json"}


def record_restatements(ledger: Ledger, built: Mapping[str, tuple[str, Row]]) -> None:
    """Compare `cells` with every standing sign-off. `built` gives each position's relation and declaration."""
    standing = ledger.rows("from signoffs qualify signoff = max(signoff) over (partition by domain, period)")
    if not standing:
        return
    signoffs = {row["signoff"]: row for row in standing}
    positions = {model: position for model, (_, position) in built.items()}
    followed = {(row["signoff"], row["model"]): row for each in standing for row in _followed(each, positions)}
    ledger.db.execute(f"create or replace table followed as {local.as_select(FOLLOWED, followed.values())}")
    ledger.db.execute(f"create or replace table compared as {render('positions/restatement.sql')}")
    ledger.add_query("restatement_changes", "from compared where current is distinct from reported order by all")
    for row in ledger.rows(
        "select signoff, model, bool_or(current is null) as undeclared from compared group by all "
        "having bool_or(current is distinct from reported) and bool_or(current is distinct from signed) order by all"
    ):
        signoff, model = signoffs[row["signoff"]], row["model"]
        if successor := followed[row["signoff"], model]["successor"]:
            _record_rows(
                ledger, signoff, model, period_rows(*built[successor], signoff["first_day"], signoff["last_day"])
            )
        what = f"has figures of {model} that no position declares now" if row["undeclared"] else "has moved"
        message = f"{signoff['domain']} {signoff['period']}, signed by {signoff['person']}, {what}"
        ledger.add("notices", [{"topic": "restated", "message": f"{message}; see `crossfoot restatements`"}])


def _followed(signoff: Row, positions: Mapping[str, Row]) -> Iterator[Row]:
    """For each signed model, the one that stands for it now, and the signed measures that it still declares."""
    signed = signoff["grain"]
    own = {model: position for model, position in positions.items() if position["domain"] == signoff["domain"]}
    gone, new = [*signed.keys() - own.keys()], [*own.keys() - signed.keys()]
    renamed = {gone[0]: new[0]} if len(gone) == len(new) == 1 else {}
    for model, then in signed.items():
        successor = renamed.get(model, model)
        line = {"signoff": signoff["signoff"], "model": model, "successor": None, "measures": []}
        if successor in own and own[successor]["by"] == then["by"]:
            sums = [name for name in then["sums"] if name in own[successor]["sums"]]
            line |= {"successor": successor, "measures": ["row_count", *sums]}
        yield line


def _record_rows(ledger: Ledger, signoff: Row, model: str, current: str) -> None:
    engine = ledger.engine
    engine.fetch(f"select * from {engine.kept(signoff['kept'][model])}", ledger.db, "signed_rows")
    engine.fetch(current, ledger.db, "current_rows")
    columns = {side: list(local.column_types(ledger.db, f"{side}_rows")) for side in ("signed", "current")}
    moved = render("positions/moved_records.sql", signoff=signoff["signoff"], model=model, **columns)
    ledger.add_query("restated_records", moved)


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
        **{name: None if row[name] is None else plain_number(row[name]) for name in ("signed", "current", "delta")},
        **{name: row[name] for name in ("run_id", "signoff", "signed_again")},
        "record_count": len(own),
        "records": own[:SHOWN_RECORDS],
    }
