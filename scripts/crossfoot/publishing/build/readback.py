"""Read figures back from a release, and compare them with a second path from the replica."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Context, Decimal

from crossfoot.base.failures import Failure
from crossfoot.base.local import Row
from crossfoot.base.sql import identifier, render
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.publishing import Tie
from crossfoot.ledger.releases import ReadbackLine
from crossfoot.publishing.build.tied_currencies import Group, TiedCurrencies, tied_currencies
from crossfoot.store.connection import Connection

COUNT = "row count"
WIDE = Context(prec=60)
Figures = dict[tuple[str | None, ...], list[Decimal]]


@dataclass
class Readback:
    lines: list[ReadbackLine] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)


def read_back(
    connection: Connection, model: str, relation: str, tie: Tie, dataset: Dataset, replica: str, rank_all: bool = False
) -> Readback:
    """With `rank_all`, even the replica's own count of each record's versions is not taken on trust."""

    def failure(problem: str) -> Failure:
        return Failure("READBACK_MISMATCH", f"{model} against {dataset.label}: {problem}", dataset.name, dataset.feed)

    columns = {name.lower(): identifier(name) for name in connection.columns(relation)}
    currencies = tied_currencies(tie, dataset, set(columns))
    by = list(dict.fromkeys([*(Group(name, origin) for name, origin in tie.by.items()), *currencies.groups]))
    counter = [tie.count] if isinstance(tie.count, str) else []
    named = [group.name for group in by if not group.constant]
    if absent := [name for name in (*named, *tie.sums, *counter) if name.lower() not in columns]:
        return Readback(
            [], [failure(f"the tie needs a column `{absent[0]}`, which the model lacks (a currency is always a group)")]
        )

    def own(expression: str) -> str:
        return identifier(expression) if expression in dataset.record_columns else expression

    measures = ([COUNT] if tie.count else []) + list(tie.sums)
    selected = [f"{_released(group, columns, currencies)} as group_{n}" for n, group in enumerate(by, 1)]
    totals = (["count(*)"] if tie.count is True else []) + [
        connection.total(columns[name.lower()]) for name in (*counter, *tie.sums)
    ]
    selected += [f"{total} as total_{n}" for n, total in enumerate(totals, 1)]
    grouping = f"group by {', '.join(map(str, range(1, len(by) + 1)))}" if by else ""
    released = _figures(
        connection,
        f"select {', '.join(selected)} from {relation} where {tie.model_where or 'true'} {grouping}",
        len(by),
    )
    second_path = render(
        "publishing/build/readback.sql",
        dataset=dataset,
        replica=replica,
        where=tie.where,
        groups=[own(group.origin) for group in by],
        sums=(["1"] if tie.count else []) + [own(expression) for expression in tie.sums.values()],
        total=connection.total,
        rank_all=rank_all,
    )
    stored = _figures(connection, second_path, len(by))

    result = Readback()
    nothing = [Decimal(0)] * len(measures)
    overall: dict[tuple[str, str | None], Row] = defaultdict(
        lambda: {"release_value": 0, "replica_value": 0, "mismatches": 0}
    )
    for group in sorted(released.keys() | stored.keys(), key=repr) or [(None,) * len(by)]:
        differences = []
        values = dict(zip(by, group, strict=True))
        for measure, ours, theirs in zip(
            measures, released.get(group, nothing), stored.get(group, nothing), strict=True
        ):
            currency = currencies.of_sum.get(measure)
            line = overall[measure, values[currency] if isinstance(currency, Group) else currency]
            line["release_value"] = WIDE.add(line["release_value"], ours)
            line["replica_value"] = WIDE.add(line["replica_value"], theirs)
            if ours != theirs:
                line["mismatches"] += 1
                differences.append(f"{measure} is {ours:f} in the release and {theirs:f} in the replica")
        if differences:
            where = "".join(f"for {each.name} = {value!r}, " for each, value in values.items())
            result.failures.append(failure(where + "; ".join(differences)))
    result.lines = [
        ReadbackLine(
            model=model, dataset=dataset.label, tie=tie.model_dump(), measure=measure, currency=currency, **line
        )
        for (measure, currency), line in overall.items()
    ]
    return result


def _released(group: Group, columns: Mapping[str, str], currencies: TiedCurrencies) -> str:
    column = group.constant or columns[group.name.lower()]
    return f"upper({column})" if group in currencies.groups else column


def _figures(connection: Connection, sql: str, groups: int) -> Figures:
    rows = (list(row.values()) for row in connection.query(sql))
    return {
        tuple(None if value is None else str(value) for value in row[:groups]): [
            Decimal(value or 0) for value in row[groups:]
        ]
        for row in rows
    }
