"""What a dataset stored before a reread mended it: keys that are now other records', and crossed columns."""

from crossfoot.base.sql import identifier
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake import meanings
from crossfoot.ledger.deliveries import DatasetShape
from crossfoot.publishing.erasing.traces import Table, Traces


def had_other_keys(shapes: list[DatasetShape], dataset: Dataset) -> bool:
    """Whether the key's columns were ever read another way."""
    for name in dataset.key:
        stored = [each.shape["columns"][name]["reading"] for each in shapes if name in each.shape["columns"]]
        if any(each != stored[-1] for each in stored):
            return True
    return False


def crossed_columns(shapes: list[DatasetShape], dataset: Dataset) -> set[str]:
    """Those that are not personal, and were once read from a cell that is."""
    cells = [meanings.of_column(dataset.column(name), "UTC") for name in dataset.personal]

    def is_personal(reading: meanings.Meaning) -> bool:
        return any(meanings.shares_a_source(cell, reading) for cell in cells)

    spared = {each.name for each in dataset.columns if not is_personal(meanings.of_column(each, "UTC"))}
    stored = (each for shape in shapes for each in shape.shape["columns"].items())
    return {name for name, column in stored if name in spared and is_personal(column["reading"])}


def values_of_the_others(traces: Traces, standing: Table, dataset: Dataset) -> str:
    """Makes a table of the `words` that one record alone has, for all but the one that is erased. Returns its name."""
    is_its_own = traces.has_the_key(standing, {name: [name] for name in dataset.key})
    key = ", ".join(map(identifier, dataset.key))
    cells = " union ".join(
        f"select {key}, {traces.words(standing, name)} as words, {is_its_own} as is_its_own "
        f"from {standing.relation} as stored"
        for name in dataset.personal
    )
    table = identifier(traces.schema, "values_of_others")
    query = f"select words from ({cells}) as cells group by words having count(*) = 1 and not bool_or(is_its_own)"
    traces.connection.create_table(table, query)
    return table
