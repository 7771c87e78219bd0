"""Find the published models that are a dataset's current rows, so that they are read back with no declaration."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import sqlglot
from sqlglot import exp

from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.publishing import Tie
from crossfoot.publishing.build.guard import GUARDED
from crossfoot.publishing.build.rebuilds import SUFFIX

ROW_FOR_ROW = {"expressions", "from", "from_", "with", "with_", "order"}


@dataclass(frozen=True)
class View:
    dataset: Dataset
    columns: dict[str, str]
    """For each column that holds one of the dataset's unchanged, which."""


def default_tie(catalogue: Catalogue, node: str, dialect: str) -> Tie | None:
    view = _Tracer(catalogue, dialect).model(node)
    if view is None:
        return None
    dataset, columns = view.dataset, view.columns
    money = {name: origin for name, origin in columns.items() if dataset.column(origin).is_money}
    currencies = {dataset.column(origin).currency_column for origin in money.values()} - {None}
    by = {name: origin for name, origin in columns.items() if origin in currencies}
    sums = {
        name: origin for name, origin in money.items() if dataset.column(origin).currency_column in (None, *by.values())
    }
    return Tie(dataset=dataset.label, count=True, sums=sums, by=by)


class _Tracer:
    def __init__(self, catalogue: Catalogue, dialect: str) -> None:
        self._nodes, self._dialect = catalogue.nodes, dialect
        self._remembering = catalogue.remembering
        self._datasets = {source.unique_id: catalogue.datasets[label] for label, source in catalogue.sources.items()}
        self._models = {
            (node.schema.lower(), node.alias.lower()): node.unique_id for node in catalogue.of_type("model")
        }

    def model(self, node: str) -> View | None:
        # An incremental model is proved to be what its rebuild is, and only the rebuild's SQL is the whole query.
        built = self._nodes.get(node + SUFFIX) or self._nodes[node]
        # What it holds is more than its query gives today.
        is_batched = built.config.get("incremental_strategy") == "microbatch"
        if built.config.materialized == "snapshot" or is_batched or node in self._remembering:
            return None
        code = getattr(built, "compiled_code", None)
        sql = GUARDED.sub(lambda match: f'"{match[2] if match[1] == "current" else match[1]}"', code or "")
        try:
            query = sqlglot.parse_one(sql, read=self._dialect) if sql else None
        except sqlglot.errors.SqlglotError:
            return None
        return self._query(query, {}) if query else None

    def _query(self, query: Any, named: Mapping[str, View | None]) -> View | None:
        if query.args.get("pivots") or query.args.get("sample"):
            return None
        if isinstance(query, exp.Subquery):
            return self._query(query.this, named)
        if isinstance(query, exp.Table):
            return self._table(query, named)
        if not isinstance(query, exp.Select) or any(
            part for name, part in query.args.items() if name not in ROW_FOR_ROW
        ):
            return None
        for step in query.ctes:
            named = {**named, step.alias.lower(): None if step.alias_column_names else self._query(step.this, named)}
        origin = query.args.get("from_") or query.args.get("from")
        view = self._query(origin.this, named) if origin and not origin.this.alias_column_names else None
        # An aggregate or an unnest changes the rows, and a function that we do not know might be either.
        changes_rows = (exp.AggFunc, exp.Explode, exp.Unnest, exp.Anonymous, exp.GenerateSeries)
        if view is None or any(
            part.parent_select is query and not part.find_ancestor(exp.Window) for part in query.find_all(*changes_rows)
        ):
            return None
        return replace(view, columns=_passed_through(query.expressions, view))

    def _table(self, table: exp.Table, named: Mapping[str, View | None]) -> View | None:
        if dataset := self._datasets.get(table.name):
            return View(dataset, {column.name: column.name for column in dataset.columns})
        if not table.db:
            return named.get(table.name.lower())
        model = self._models.get((table.db.lower(), table.name.lower()))
        return self.model(model) if model else None


def _passed_through(selected: list[Any], view: View) -> dict[str, str]:
    passed: dict[str, str] = {}
    for item in selected:
        if item.is_star:
            passed |= {name: origin for name, origin in view.columns.items() if name not in _changed_by(item)}
        elif (origin := _origin(item.unalias(), view)) and isinstance(item, exp.Alias | exp.Column):
            passed[item.alias_or_name.lower()] = origin
    return passed


def _changed_by(item: Any) -> set[str]:
    """The columns that a star leaves out, replaces or renames."""
    options = (each for part in item.find(exp.Star).args.values() for each in part or [])
    return {name.name.lower() for each in options for name in each.find_all(exp.Identifier)}


def _origin(value: Any, view: View) -> str | None:
    """The dataset's column that a value is, under any tidying that cannot change what the reader stored."""
    if isinstance(value, exp.Column):
        return view.columns.get(value.name.lower())
    if not isinstance(value, exp.Cast | exp.Upper | exp.Trim) or not (origin := _origin(value.this, view)):
        return None
    if isinstance(value, exp.Upper):
        return origin if any(column.currency_column == origin for column in view.dataset.columns) else None
    if isinstance(value, exp.Trim):
        return None if value.expression else origin
    declared = view.dataset.column(origin).data_type
    kinds = {"varchar": ("varchar", "text"), "bigint": ("bigint",), "integer": ("int", "bigint"), "date": ("date",)}
    return origin if not value.to.expressions and value.to.is_type(*kinds.get(declared, ())) else None
