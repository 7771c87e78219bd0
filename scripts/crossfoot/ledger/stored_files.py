"""The digests by which the ledger names what is stored beside it: each run's versions, and each kept table."""

from collections.abc import Collection, Iterator

from crossfoot.ledger.ledger import Ledger
from crossfoot.local import Row

RESTORE = "restore them from a backup"


def segments(ledger: Ledger, table: str) -> dict[str, Row]:
    rows = ledger.rows("from stored_files where name = ? and of_run is not null order by entry, line", table)
    return {row["of_run"]: row for row in rows}


def record_segments(ledger: Ledger, table: str, runs: Collection[str], stamps: dict[str, str]) -> None:
    engine = ledger.engine
    columns = engine.segment_columns(table) if runs else []
    lines = [
        {
            "name": table,
            "of_run": run,
            "columns": columns,
            "stamp": stamps[run],
            "digest": engine.segment_digest(table, run, columns),
        }
        for run in runs
    ]
    ledger.add("stored_files", lines)


def segment_problems(ledger: Ledger, label: str, table: str, runs: Collection[str], thorough: bool) -> Iterator[str]:
    """Unless `thorough`, only versions whose stamp has moved are hashed. Those that are sound get their new stamp."""
    engine, named = ledger.engine, segments(ledger, table)
    stamps = engine.segment_stamps(table)
    for run in runs:
        known = named.get(run)
        if run not in stamps:
            yield f"the versions of {label} that run {run} stored are gone; {RESTORE}"
        elif known and (thorough or stamps[run] != known["stamp"]):
            if engine.segment_digest(table, run, known["columns"]) != known["digest"]:
                yield f"the versions of {label} that run {run} stored have been altered; {RESTORE}"
            elif not thorough:
                ledger.add("stored_files", [known | {"stamp": stamps[run]}])
    if not thorough:
        # Format 1 named no file, so its files are proved from here on.
        record_segments(ledger, table, [run for run in runs if run in stamps and run not in named], stamps)


def keep(ledger: Ledger, name: str, select: str) -> None:
    ledger.engine.keep(name, select)
    record_kept(ledger, name)


def record_kept(ledger: Ledger, name: str) -> None:
    ledger.add("stored_files", [{"name": name, "digest": ledger.engine.kept_digest(name)}])


def kept_digests(ledger: Ledger) -> dict[str, str]:
    return {row["name"]: row["digest"] for row in ledger.rows("from stored_files where of_run is null order by entry")}


def kept_problem(ledger: Ledger, name: str) -> str | None:
    """What has become of a kept table, unless it is as it was stored."""
    if name not in ledger.engine.kept_names():
        return "is no longer stored"
    known = kept_digests(ledger).get(name)
    return "has been altered" if known and known != ledger.engine.kept_digest(name) else None
