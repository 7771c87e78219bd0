"""Whether a file that nothing claims looks like one of a dataset's."""

from duckdb import DuckDBPyConnection

from crossfoot.base.money import Places
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake.reader import dialects, fields, read
from crossfoot.intake.reader.files import DeliveredFile, UnreadableError
from crossfoot.intake.reader.splitting import session, split


def resembles(db: DuckDBPyConnection, file: DeliveredFile, dataset: Dataset, schema: str) -> bool:
    """It has the dataset's header or, where there is none to go by, its lines read as the dataset's records."""
    wanted = [one for one in fields.of_dataset(dataset, Places()) if not one.field.column.from_file_name]
    try:
        dialect = dialects.settle(file, dataset)
        if dialect.has_header:
            with (
                session(db, "UTC"),
                split(db, file, dialect, lambda header: fields.lacking(wanted, header, file.name)) as grid,
            ):
                return not fields.lacking(wanted, grid.header, file.name)
    except UnreadableError:
        return False
    controls = [control for control in dataset.controls if control.is_among_rows]
    alone = dataset.model_copy(update={"controls": controls})
    reading = read(db, alone, [file], {}, "UTC", Places(), schema, "resembling")
    return reading.rows > len(reading.failures)
