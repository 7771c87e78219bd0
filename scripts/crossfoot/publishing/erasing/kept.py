"""The tables that are kept beside the ledger, and which of their columns may hold a record or its key."""

from collections.abc import Iterator
from dataclasses import dataclass

from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.record_columns import copies_in, made_from, personal_in
from crossfoot.declarations.datasets import Dataset
from crossfoot.ledger.ledger import Ledger
from crossfoot.publishing.build.remembered_state import KEPT_STATES, nodes_by_name
from crossfoot.publishing.erasing.traces import Table, Traces


@dataclass(frozen=True)
class Kept:
    name: str
    what: str
    node: str | None
    """None if the project no longer has it."""
    was_personal: frozenset[str] = frozenset()
    signed: frozenset[str] = frozenset()
    """The columns that a signed figure rests on, which nothing may touch."""


def kept_tables(ledger: Ledger, catalogue: Catalogue) -> Iterator[Kept]:
    remembering, published = nodes_by_name(catalogue), {each.name: each.node for each in catalogue.publications}
    for state in ledger.releases.remembered(KEPT_STATES):
        yield Kept(state.kept_as, f"what {state.node} remembers", remembering.get(state.node))
    for signoff in ledger.signoffs.states():
        outputs = ledger.releases.outputs(ledger.runs.named(signoff.run_id))
        for model, name in signoff.kept.items():
            scope, position = outputs[model].scope if model in outputs else None, signoff.grain[model]
            yield Kept(
                name,
                f"the signed rows of {model}",
                published.get(model),
                frozenset(each.lower() for each in (scope or {}).get("personal", ())),
                frozenset(each.lower() for each in (position["date"], *position["by"], *position["sums"])),
            )


def without_the_record(traces: Traces, catalogue: Catalogue, dataset: Dataset, kept: Kept, table: Table) -> str | None:
    def columns(names: set[str]) -> list[str]:
        return [name for name in table.types if name.lower() in names - kept.signed]

    def named_for(part: str) -> set[str]:
        return {
            name.lower() for name in table.types if name.lower() in (part, "key") or name.lower().endswith(f"_{part}")
        }

    if not kept.node or dataset not in catalogue.datasets_behind(kept.node):
        # Nothing says any more where its columns came from, so only the values themselves can be found.
        texts = {name.lower() for name, kind in table.types.items() if kind == "varchar"}
        holders = {part: columns(named_for(part)) for part in traces.key}
        personal = columns({*kept.was_personal} if kept.node else {*texts, *kept.was_personal})
        return traces.without_them(table, personal, [], traces.has_the_key(table, holders), False)

    every = personal_in(catalogue, kept.node) | kept.was_personal
    source = catalogue.sources[dataset.label].unique_id
    behind = {kept.node, *catalogue.ancestors(kept.node)} - {source}
    of_others = made_from(
        catalogue, kept.node, [n for each in behind - _models(behind) for n in catalogue.personal.get(each, ())]
    )
    its_own = every - (of_others - made_from(catalogue, kept.node, dataset.personal))
    is_its_only_source = catalogue.roots(kept.node) == {source}
    holders = {
        part: columns(copies_in(catalogue, kept.node, part) | (set() if is_its_only_source else named_for(part)))
        for part in traces.key
    }
    has_the_key = traces.has_the_key(table, holders)
    return traces.without_them(table, columns(every), columns(its_own), has_the_key, is_its_only_source)


def _models(nodes: set[str]) -> set[str]:
    return {each for each in nodes if each.startswith(("model.", "snapshot."))}
