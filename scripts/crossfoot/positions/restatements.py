"""What has moved a signed period, and the records behind it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date

from crossfoot import local
from crossfoot.ledger import stored_files
from crossfoot.ledger.ledger import Ledger
from crossfoot.local import Row
from crossfoot.money import plain_number
from crossfoot.positions.totals import period_rows
from crossfoot.sql import render

SHOWN_RECORDS = 100
NOT_DECLARED = "not declared"
# A month takes in its signed days, and a day the signed month that holds it.
WITHIN = "coalesce(domain = $1, true) and coalesce(starts_with(period, $2) or starts_with($2, period), true)"
# The entry in which the records of sign-off $1 and model $2 were last compared. Format 1 did so only when totals moved.
LAST_COMPARED = """coalesce(
    (select max(entry) from signed_row_changes where signoff = $1 and model = $2),
    (select max(entry) from restatement_changes where signoff = $1 and model = $2)
)"""
FOLLOWED = {"signoff": "bigint", "model": "varchar", "successor": "varchar", "measures": "json"}


@dataclass(frozen=True)
class Built:
    """A position as this run built it."""

    relation: str
    position: Row
    scope: Row
    moved_days: list[date]


def record_restatements(ledger: Ledger, built: Mapping[str, Built]) -> None:
    """Compare `cells`, and the rows of the days that have moved, with every standing sign-off."""
    standing = ledger.rows("from signoffs qualify signoff = max(signoff) over (partition by domain, period)")
    if not standing:
        return
    signoffs = {row["signoff"]: row for row in standing}
    positions = {model: each.position for model, each in built.items()}
    followed = {(row["signoff"], row["model"]): row for each in standing for row in _followed(each, positions)}
    ledger.db.execute(f"create or replace table followed as {local.as_select(FOLLOWED, followed.values())}")
    ledger.db.execute(f"create or replace table compared as {render('positions/restatement.sql')}")
    ledger.add_query("restatement_changes", "from compared where current is distinct from reported order by all")
    compared = ledger.rows(
        "select signoff, model, bool_or(current is null) as undeclared, bool_or(current is distinct from signed) as "
        "differs, bool_or(current is distinct from reported) as has_moved from compared group by all order by all"
    )
    for row in compared:
        signoff, model = signoffs[row["signoff"]], row["model"]
        now, records = built.get(followed[row["signoff"], model]["successor"]), 0
        if now and (
            row["has_moved"] or any(signoff["first_day"] <= day <= signoff["last_day"] for day in now.moved_days)
        ):
            records = _record_rows(ledger, signoff, model, now)
        whose = f"{signoff['domain']} {signoff['period']}, signed by {signoff['person']},"
        what = None
        if row["differs"] and row["has_moved"]:
            what = f"has figures of {model} that no position declares now" if row["undeclared"] else "has moved"
        elif records and not row["differs"]:
            what = f"has the same totals, but {records:,} of its records in {model} differ from those signed"
        if what:
            ledger.add("notices", [{"topic": "restated", "message": f"{whose} {what}; see `crossfoot restatements`"}])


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


def _record_rows(ledger: Ledger, signoff: Row, model: str, now: Built) -> int:
    """Returns how many records differ. Of each, only its key and what the position totals are recorded."""
    engine, kept, position = ledger.engine, signoff["kept"][model], now.position
    if problem := stored_files.kept_problem(ledger, kept):
        message = f"the copy of {model} that was signed for {signoff['domain']} {signoff['period']} {problem}"
        ledger.add("notices", [{"topic": "signed_rows", "message": f"{message}, so what has changed cannot be shown"}])
        return 0
    engine.fetch(f"select * from {engine.kept(kept)}", ledger.db, "signed_rows")
    engine.fetch(
        period_rows(now.relation, position, signoff["first_day"], signoff["last_day"]), ledger.db, "current_rows"
    )
    signed = local.column_types(ledger.db, "signed_rows")
    # A column that only one side has would make every row look new.
    compared = [name for name in now.scope["columns"] if name in signed]
    currencies = [each["currency_column"] for each in (position, *position["currencies"].values())]
    wanted = (*now.scope["key"], position["date"], *position["by"], *position["sums"], *currencies)
    context = {
        "compared": compared,
        "key": [name for name in now.scope["key"] if name in compared],
        "shown": [name for name in compared if name in wanted and name not in now.scope["personal"]],
        "sums": [name for name in position["sums"] if name in compared],
    }
    moved = render("positions/moved_records.sql", signoff=signoff["signoff"], model=model, **context)
    ledger.db.execute(f"create or replace table moved as {moved}")
    ledger.add_query("restated_records", "from moved")
    (found,) = ledger.rows("select count(distinct record_key) as records from moved")
    if found["records"] or ledger.rows("from signed_row_changes where signoff = ?", signoff["signoff"]):
        ledger.add("signed_row_changes", [{"signoff": signoff["signoff"], "model": model, **found}])
    return int(found["records"])


def list_changed_records(ledger: Ledger, domain: str | None = None, period: str | None = None) -> list[Row]:
    """The signed periods whose totals stand and whose records do not."""
    found = ledger.rows(
        f"select domain, period, signoff, kept from signoff_states inner join signoffs using (signoff, domain, period) "
        f"where status = 'records_changed' and {WITHIN} order by signoff",
        domain, period,
    )  # fmt: skip
    changed = []
    for row in found:
        for model in row.pop("kept"):
            if records := _records(ledger, row["signoff"], model):
                changed.append(row | {"model": model, "record_count": len(records), "records": records[:SHOWN_RECORDS]})
    return changed


def list_restatements(ledger: Ledger, domain: str | None = None, period: str | None = None) -> list[Row]:
    found = ledger.rows(
        f"from restatements where {WITHIN} order by signoff, model, position_group::varchar, currency, measure",
        domain, period,
    )  # fmt: skip
    records = {key: _records(ledger, *key) for key in {(row["signoff"], row["model"]) for row in found}}
    return [_describe(row, records[row["signoff"], row["model"]]) for row in found]


def _records(ledger: Ledger, signoff: int, model: str) -> list[Row]:
    return ledger.rows(
        "select side, record, copies, differs from restated_records "
        f"where signoff = $1 and model = $2 and entry = {LAST_COMPARED} order by line",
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
