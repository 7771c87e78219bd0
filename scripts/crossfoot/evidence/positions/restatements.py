"""Record what a run's figures move in the periods that are signed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date

from crossfoot.base import local
from crossfoot.base.local import Row
from crossfoot.base.records import JsonObject
from crossfoot.base.sql import identifier, render
from crossfoot.evidence.positions.erased_cells import ErasedCells
from crossfoot.evidence.positions.statement_rows import is_a_statement
from crossfoot.evidence.positions.totals import period_rows
from crossfoot.ledger import stored_files
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.remedies import Remedy
from crossfoot.ledger.signoffs import (
    ErasedSignedRecord,
    RestatedRecord,
    RestatementChange,
    SignedRowChange,
    SignoffLine,
)
from crossfoot.store import Store

BOTH_SIDES = ("signed_rows", "current_rows")
FOLLOWED = {
    "signoff": "bigint",
    "model": "varchar",
    "successor": "varchar",
    "measures": "json",
    "is_statement": "boolean",
}


@dataclass(frozen=True)
class Built:
    """A position as this run built it."""

    relation: str
    position: JsonObject
    scope: JsonObject
    moved_days: list[date]
    is_a_signed_copy: bool = False

    def rows_of(self, signoff: SignoffLine) -> str:
        if self.is_a_signed_copy:
            return f"select * from {self.relation}"
        return period_rows(self.relation, self.position, signoff.first_day, signoff.last_day)

    def has_moved_in(self, signoff: SignoffLine) -> bool:
        first = date.min if is_a_statement(self.position) else signoff.first_day
        return any(first <= day <= signoff.last_day for day in self.moved_days)


def record_restatements(
    ledger: Ledger,
    store: Store,
    built: Mapping[str, Built],
    standing: list[SignoffLine],
    *,
    was_erased: bool = False,
    in_place_of: int | None = None,
) -> None:
    """Compare `cells`, and the rows of the days that have moved, with these sign-offs. It may be done again.

    `was_erased` says that an erasure has come since they were last compared. `in_place_of` is a sign-off that is
    being revoked, whose comparisons may know of corrections that have since been erased.
    """
    ledger.draft.discard(RestatementChange, RestatedRecord, SignedRowChange, ErasedSignedRecord)
    ledger.draft.discard_notices("restated", "signed_rows")
    if not standing:
        return
    signoffs = {each.signoff: each for each in standing}
    positions = {model: each.position for model, each in built.items()}
    followed = {(row["signoff"], row["model"]): row for each in standing for row in _followed(each, positions)}
    ledger.db.execute(f"create or replace table followed as {local.as_select(FOLLOWED, followed.values())}")
    ledger.db.execute(f"create or replace table compared as {render('evidence/positions/restatement.sql')}")
    changes = "select *, null as moved_in from compared where current is distinct from reported order by all"
    ledger.draft.add_query(RestatementChange, changes)
    compared = local.rows(
        ledger.db,
        "select signoff, model, bool_or(current is null) as undeclared, bool_or(current is distinct from signed) as "
        "differs, bool_or(current is distinct from reported) as has_moved from compared group by all order by all",
    )
    uncompared = ledger.signoffs.uncompared()
    # An erasure may empty a signed cell and move no row of the release.
    was_erased = was_erased or bool(
        local.rows(ledger.db, f"from ({ledger.draft.as_query(Remedy)}) where action = 'erase'")
    )
    for row in compared:
        signoff, model = signoffs[row["signoff"]], row["model"]
        now, records = built.get(followed[row["signoff"], model]["successor"]), 0
        is_due = was_erased or row["has_moved"] or (signoff.signoff, model) in uncompared
        if now and (is_due or now.has_moved_in(signoff)):
            records = _record_rows(ledger, store, signoff, model, now, was_erased, in_place_of)
        elif not now and row["has_moved"] and ledger.signoffs.has_had_other_records(signoff.signoff):
            # Those of the last comparison are no longer known to differ.
            ledger.draft.add([SignedRowChange(signoff=signoff.signoff, model=model, records=0)])
        whose = f"{signoff.domain} {signoff.period}, signed by {signoff.person},"
        what = None
        if row["differs"] and row["has_moved"]:
            what = f"has figures of {model} that no position declares now" if row["undeclared"] else "has moved"
        elif records and not row["differs"]:
            what = f"has the same totals in {model}, but {records:,} of its records there differ from those signed"
        if what:
            ledger.draft.note("restated", f"{whose} {what}; see `crossfoot restatements`")


def _followed(signoff: SignoffLine, positions: Mapping[str, Row]) -> Iterator[Row]:
    """For each signed model, the one that stands for it now, and the signed measures that it still declares."""
    signed = signoff.grain
    own = {model: position for model, position in positions.items() if position["domain"] == signoff.domain}
    gone, new = [*signed.keys() - own.keys()], [*own.keys() - signed.keys()]
    renamed = {gone[0]: new[0]} if len(gone) == len(new) == 1 else {}
    for model, then in signed.items():
        successor = renamed.get(model, model)
        line = {"signoff": signoff.signoff, "model": model, "successor": None, "measures": []}
        if successor in own and own[successor]["by"] == then["by"]:
            sums = [name for name in then["sums"] if name in own[successor]["sums"]]
            line |= {"successor": successor, "measures": ["row_count", *sums], "is_statement": is_a_statement(then)}
        yield line


def _record_rows(
    ledger: Ledger,
    store: Store,
    signoff: SignoffLine,
    model: str,
    now: Built,
    was_erased: bool,
    in_place_of: int | None,
) -> int:
    """Returns how many records differ. Of each, only its key and what the position totals are recorded."""
    connection, kept, position = store.connection, signoff.kept[model], now.position
    if problem := stored_files.kept_problem(ledger, store.kept, kept):
        message = f"the copy of {model} that was signed for {signoff.domain} {signoff.period} {problem}"
        ledger.draft.note("signed_rows", f"{message}, so what has changed cannot be shown")
        ledger.draft.add([SignedRowChange(signoff=signoff.signoff, model=model, records=None)])
        return 0
    connection.fetch(f"select * from {store.kept.relation(kept)}", ledger.db, "signed_rows")
    connection.fetch(now.rows_of(signoff), ledger.db, "current_rows")
    signed = local.column_types(ledger.db, "signed_rows")
    # A column that only one side has would make every row look new.
    compared = [name for name in now.scope["columns"] if name in signed]
    currencies = [each["currency_column"] for each in (position, *position["currencies"].values())]
    wanted = (*now.scope["key"], position["date"], *position["by"], *position["sums"], *currencies)
    sums = position["sums"]
    if is_a_statement(position):
        wanted, sums = (*now.scope["key"], "day", "amount_minor", "narrative"), ["amount_minor"]
    key = [name for name in now.scope["key"] if name in compared]
    context = {
        "compared": compared,
        "key": key if is_a_statement(position) else _narrowed(ledger, key),
        "shown": [name for name in compared if name in wanted and name not in now.scope["personal"]],
        "sums": [name for name in sums if name in compared],
        "groups": [name for name in compared if name in (*position["by"], *currencies)],
    }
    moved = render("evidence/positions/moved_records.sql", signoff=signoff.signoff, model=model, **context)
    personal = [name for name in compared if name in now.scope["personal"]]
    erased = ErasedCells(ledger, signoff.signoff, model, compared, context["shown"], personal)
    if was_erased:
        erased.record(moved, in_place_of)
    erased.apply()
    ledger.db.execute(f"create or replace table moved as {moved}")
    ledger.draft.add_query(RestatedRecord, "from moved")
    (found,) = local.rows(ledger.db, "select count(distinct record_key) as records from moved")
    if found["records"] or ledger.signoffs.has_had_other_records(signoff.signoff):
        ledger.draft.add([SignedRowChange(signoff=signoff.signoff, model=model, records=found["records"])])
    return int(found["records"])


def _narrowed(ledger: Ledger, key: list[str]) -> list[str]:
    """A receipt that is joined to its lease has both keys, and is the same receipt under another lease."""

    def rows_paired_by(name: str) -> int:
        sides = (f"select {identifier(name)} as part, '{table}' as side from {table}" for table in BOTH_SIDES)
        parts = f"select count(*) as n, count(distinct side) as sides from ({' union all '.join(sides)}) group by part"
        (found,) = local.rows(ledger.db, f"select bool_and(n = sides) as is_unique, sum(sides - 1) as n from ({parts})")
        return int(found["n"]) if found["is_unique"] else 0

    paired = {name: rows_paired_by(name) for name in key if len(key) > 1}
    return [max(paired, key=paired.__getitem__)] if any(paired.values()) else key
