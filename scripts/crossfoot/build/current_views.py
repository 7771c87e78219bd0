"""Find the published models that are a dataset's current rows, so that they are read back with no declaration."""

import re
from collections.abc import Mapping
from typing import Any

import sqlglot
from sqlglot import exp

from crossfoot.build.guard import GUARDED
from crossfoot.declarations.catalogue import Catalogue
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.publishing import Tie

# A dataset, and for each column that holds one of its columns unchanged, which.
View = tuple[Dataset, dict[str, str]]
ROW_FOR_ROW = {"expressions", "from", "from_", "with", "with_", "order"}
WHEN_INCREMENTAL = re.compile(r"\{%-?\s*if\s+is_incremental\(\)\s*-?%\}(.*?)\{%-?\s*(?:else|endif)", re.DOTALL)


def default_tie(catalogue: Catalogue, node: str, dialect: str) -> Tie | None:
    view = _Tracer(catalogue, dialect).model(node)
    if view is None:
        return None
    dataset, columns = view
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
        self._datasets = {source.unique_id: catalogue.datasets[label] for label, source in catalogue.sources.items()}
        self._models = {
            (node.schema.lower(), node.alias.lower()): node.unique_id for node in catalogue.of_type("model")
        }

    def model(self, node: str) -> View | None:
        built = self._nodes[node]
        # What it holds is more than its query gives today.
        if built.config.materialized == "snapshot" or built.config.get("incremental_strategy") == "microbatch":
            return None
        code = getattr(built, "compiled_code", None)
        sql = GUARDED.sub(lambda match: f'"{match[2] if match[1] == "current" else match[1]}"', code or "")
        try:
            query = sqlglot.parse_one(sql, read=self._dialect) if sql else None
        except sqlglot.errors.SqlglotError:
            return None
        if query and built.config.materialized == "incremental":
            return self._mirror(built, query)
        return self._query(query, {}) if query else None

    def _mirror(self, built: Any, query: Any) -> View | None:
        """An incremental model with the dataset's own key stands for its current rows, whichever a run reads."""
        filters = list(query.find_all(exp.Where))
        if len(filters) > len(re.findall(r"(?i)\bwhere\b", " ".join(WHEN_INCREMENTAL.findall(built.raw_code)))):
            return None
        for clause in filters:
            clause.pop()
        view = self._query(query, {})
        given = built.config.unique_key or []
        key = [given] if isinstance(given, str) else given
        return view if view and {view[1].get(name.lower()) for name in key} == set(view[0].identity) else None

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
        return view[0], _passed_through(query.expressions, view[1])

    def _table(self, table: exp.Table, named: Mapping[str, View | None]) -> View | None:
        if dataset := self._datasets.get(table.name):
            return dataset, {column.name: column.name for column in dataset.columns}
        if not table.db:
            return named.get(table.name.lower())
        model = self._models.get((table.db.lower(), table.name.lower()))
        return self.model(model) if model else None


def _passed_through(selected: list[Any], columns: Mapping[str, str]) -> dict[str, str]:
    passed: dict[str, str] = {}
    for item in selected:
        inner = item.unalias()
        if item.is_star:
            star = item.find(exp.Star)
            changed = {
                name.name.lower()
                for part in star.args.values()
                for each in part or []
                for name in each.find_all(exp.Identifier)
            }
            passed |= {name: origin for name, origin in columns.items() if name not in changed}
        elif isinstance(inner, exp.Column) and inner.name.lower() in columns:
            passed[item.alias_or_name.lower()] = columns[inner.name.lower()]
    return passed
