"""The digests by which the ledger names what is stored beside it: each run's versions, and each kept table."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from crossfoot.base.machine import now
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.releases import Output, StoredFile
from crossfoot.store import Store, volumes
from crossfoot.store.kept_tables import KeptTables
from crossfoot.store.replica import Replica

RESTORE = "restore them from a backup"
GIVEN_UP = "given up"
MISSED_AN_ERASURE = "was lost when a record in it may have had to be erased"


def record_segments(
    ledger: Ledger, replica: Replica, table: str, runs: Collection[str], stamps: dict[str, str]
) -> None:
    columns = replica.segment_columns(table) if runs else []
    ledger.draft.add(
        StoredFile(
            name=table,
            of_run=run,
            columns=columns,
            stamp=stamps[run],
            digest=replica.segment_digest(table, run, columns),
        )
        for run in runs
    )


def segment_problems(
    ledger: Ledger, replica: Replica, label: str, table: str, runs: Collection[str], thorough: bool
) -> Iterator[str]:
    """Unless `thorough`, only versions whose stamp has moved are hashed. Those that are sound get their new stamp."""
    named, stamps = ledger.releases.segments(table), replica.segment_stamps(table)
    runs = replica.holders(table, runs)
    for run in runs:
        known, what = named.get(run), f"the versions of {label} that run {run.partition('.')[0]} stored"
        if run not in stamps:
            yield f"{what} are gone; {RESTORE}"
        elif known and (thorough or stamps[run] != known.stamp):
            if replica.segment_digest(table, run, known.columns or []) != known.digest:
                yield f"{what} have been altered; {RESTORE}"
            elif not thorough:
                ledger.draft.add([replace(known, stamp=stamps[run], binds=None)])
    if not thorough:
        # Format 1 named no file, so its files are proved from here on.
        record_segments(ledger, replica, table, [run for run in runs if run in stamps and run not in named], stamps)


def bind_segments(ledger: Ledger, replica: Replica, table: str, runs: Sequence[str], run: str) -> None:
    """To be called once `segment_problems` has found none, since the new digest vouches for what is bound."""
    for volume, parts in replica.bind(table, runs, run).items():
        stamp, digest = replica.segment_stamps(table)[volume], replica.segment_digest(table, volume, [])
        ledger.draft.add([StoredFile(name=table, of_run=volume, columns=[], stamp=stamp, digest=digest, binds=parts)])


def remove_what_is_bound(ledger: Ledger, replica: Replica, table: str) -> None:
    """Likewise, since the volume is then all that is left."""
    long_ago = now() - volumes.GRACE
    settled = (each for each in ledger.releases.bindings() if each.name == table and each.recorded_at < long_ago)
    replica.remove(table, [part for each in settled for part in each.binds or ()])


def keep(ledger: Ledger, kept: KeptTables, name: str, select: str) -> None:
    kept.keep(name, select)
    record_kept(ledger, kept, name)


def record_kept(ledger: Ledger, kept: KeptTables, name: str) -> None:
    ledger.draft.add([StoredFile(name=name, digest=kept.digest(name))])


def give_up(ledger: Ledger, name: str) -> None:
    """An erasure could not reach this table, so no copy of it is ever to be read again."""
    ledger.draft.add([StoredFile(name=name, digest=GIVEN_UP)])


def kept_problem(ledger: Ledger, kept: KeptTables, name: str) -> str | None:
    """What has become of a kept table, unless it is as it was stored."""
    known = ledger.releases.kept_digests().get(name)
    if known == GIVEN_UP:
        return MISSED_AN_ERASURE
    if name not in kept.names():
        return "is no longer stored"
    return "has been altered" if known and known != kept.digest(name) else None


def with_its_remedy(problem: str) -> str:
    return f"{problem}; {'destroy any copy of it' if problem == MISSED_AN_ERASURE else 'restore it from a backup'}"


def has_its_columns(ledger: Ledger, store: Store, output: Output) -> bool:
    """Whether readers have those that were released. Format 1 did not record them."""
    types = store.connection.column_types(store.releases.live(output.model), ledger.db)
    return output.columns in (None, [[*each] for each in types.items()])
