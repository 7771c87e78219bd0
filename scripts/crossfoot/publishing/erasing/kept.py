"""The tables that are kept beside the ledger, and which of their columns may hold a record or its key."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.record_columns import copies_in, made_from, personal_in
from crossfoot.declarations.datasets import Dataset
from crossfoot.ledger.ledger import Ledger
from crossfoot.publishing.build.remembered_state import KEPT_STATES, nodes_by_name
from crossfoot.publishing.erasing.rows import Columns
from crossfoot.publishing.erasing.traces import Table, Traces

READ = re.compile(r"(?:\bfrom|\bjoin)\s+(\{\{.*?\}\}|[\w.\"]+)")
ANOTHER_ROW = re.compile(r"(?i)\b(?:lag|lead|first_value|last_value|nth_value)\s*\(")
OF_A_SNAPSHOT = ("dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to", "dbt_is_deleted")
IDENTIFIER = re.compile(r"(?:^|_)(?:id|key|no|number|code|ref)$")


@dataclass(frozen=True)
class Kept:
    name: str
    what: str
    node: str | None
    """None if the project no longer has it."""
    was_personal: frozenset[str] = frozenset()
    signed: frozenset[str] = frozenset()
    """The columns that a signed figure rests on, which nothing may touch."""
    roots: frozenset[str] | None = None
    """The sources and seeds of which signed rows were made, if that was recorded."""
    signoff: int | None = None
    """The sign-off whose evidence it is, unless that has been revoked."""

    def may_be_personal(self, catalogue: Catalogue) -> bool:
        return bool(self.was_personal or not self.node or personal_in(catalogue, self.node))

    def may_hold(self, catalogue: Catalogue, dataset: Dataset) -> bool:
        """A root that has gone from the project may be this dataset under a former name."""
        others = {*catalogue.manifest.sources, *catalogue.nodes} - {catalogue.sources[dataset.label].unique_id}
        return self.roots is None or not self.roots <= others


def kept_tables(ledger: Ledger, catalogue: Catalogue) -> Iterator[Kept]:
    remembering, published = nodes_by_name(catalogue), {each.name: each.node for each in catalogue.publications}
    for state in ledger.releases.remembered(KEPT_STATES):
        is_published = remembering.get(state.node) in published.values()
        what = f"what {state.node} remembers" + (" and publishes" if is_published else "")
        yield Kept(state.kept_as, what, remembering.get(state.node), ledger.releases.ever_personal(state.node))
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
                frozenset(scope["roots"]) if scope and "roots" in scope else None,
                None if signoff.status == "revoked" else signoff.signoff,
            )


def columns_of(traces: Traces, catalogue: Catalogue, dataset: Dataset, kept: Kept, table: Table) -> Columns:
    def named(names: set[str]) -> list[str]:
        return [name for name in table.types if name.lower() in names]

    source, every = catalogue.sources[dataset.label].unique_id, {name.lower() for name in table.types}
    copies: dict[str, set[str]] = {part: {part} for part in dataset.key}
    if not kept.node:
        # Nothing says any more where its columns came from.
        derived = shared = {*kept.was_personal} or {n.lower() for n, kind in table.types.items() if kind == "varchar"}
    elif dataset not in catalogue.datasets_behind(kept.node):
        derived = shared = {*kept.was_personal}
    else:
        others = {each for each in catalogue.ancestors(kept.node) - {source} if each.startswith(("source.", "seed."))}
        shared = made_from(catalogue, kept.node, [name for each in others for name in catalogue.personal.get(each, ())])
        only_theirs = shared - made_from(catalogue, kept.node, dataset.personal)
        derived = (personal_in(catalogue, kept.node) | kept.was_personal) - only_theirs
        copies = {part: copies_in(catalogue, kept.node, part) for part in dataset.key}
    if kept.signed:
        # The rows were made by the SQL of their day, which may have used such a name for something else.
        shared = shared | (derived - kept.was_personal)
    is_alone = bool(kept.node) and catalogue.roots(str(kept.node)) == {source}
    unexplained: set[str] = set()
    if kept.node and dataset in catalogue.datasets_behind(kept.node):
        unexplained = set() if kept.signed else every - derived - _names_behind(catalogue, kept.node)
        # Some ways of making a column, as of a whole row, show only in SQL that has been compiled.
        made = {name.lower() for name in traces.columns_holding(table)} - dataset.record_columns.keys()
        derived = derived | (made if is_alone else made & unexplained)
    holders = {
        part: named(own) + named({name for name in every - own - derived if _may_be_a_key(name, part)})
        for part, own in copies.items()
    }
    own_key = [named(own) for own in copies.values()]
    is_sure = is_alone and all(len(names) == 1 for names in own_key)
    sure_key = tuple(names[0] for names in own_key) if is_sure else None
    may_mix = not kept.node or _may_mix_records(catalogue, kept.node, source)
    return Columns(
        named(derived - kept.signed), named(shared), holders, sure_key, may_mix, named(unexplained - derived)
    )


def _names_behind(catalogue: Catalogue, node: str) -> set[str]:
    """Each word of its SQL and of the SQL behind it, each delivered column, and those that dbt adds to a snapshot."""
    code = " ".join(
        catalogue.nodes[each].raw_code for each in catalogue.nodes.keys() & {node, *catalogue.ancestors(node)}
    )
    delivered = {name for dataset in catalogue.datasets_behind(node) for name in dataset.stored_columns}
    return {*re.findall(r"\w+", code.lower()), *delivered, *OF_A_SNAPSHOT}


def _may_mix_records(catalogue: Catalogue, node: str, source: str) -> bool:
    """Whether the dataset reaches it by two ways, or any step on the way reads a table twice or another row."""
    on_the_way = {each for each in {node, *catalogue.ancestors(node)} if source in catalogue.ancestors(each)}
    for step in (catalogue.nodes[each] for each in on_the_way):
        read = READ.findall(step.raw_code.lower())
        ways = {*step.depends_on.nodes} & {source, *on_the_way}
        if len(ways) > 1 or len({*read}) < len(read) or ANOTHER_ROW.search(step.raw_code):
            return True
    return False


def _may_be_a_key(name: str, part: str) -> bool:
    return name.endswith(f"_{part}") or bool(IDENTIFIER.search(name))
