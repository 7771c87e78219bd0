"""From a sample file to a draft: its layout, columns, key and control."""

import re
from dataclasses import replace

from babel.numbers import is_currency
from duckdb import DuckDBPyConnection

from crossfoot.declarations.layouts import Layout
from crossfoot.drafting import amounts, dates, names, summaries
from crossfoot.drafting.drafts import Block, Draft, DraftColumn, Hints
from crossfoot.failures import UsageError
from crossfoot.reader.files import DeliveredFile, UndecodableError, UnreadableError
from crossfoot.reader.headers import spelling
from crossfoot.reader.undeclared import Sample, sample

SAMPLE_ROWS = 5_000
STAND_INS = ("-", "--", "n/a", "N/A", "NULL", "null", "\\N")
KEY_WORDS = re.compile(r"(^|_)(id|uuid|key|ref|reference|utr|no|number)$")
USUAL_LEGACY_ENCODING = "windows-1252"


def propose(db: DuckDBPyConnection, file: DeliveredFile, hints: Hints) -> Draft:
    name = hints.dataset or names.of_file(file.name)
    feed = hints.feed or name
    feed_block, block = Block({"deliveries": f"deliveries/{feed}"}), Block()
    if hints.timezone:
        feed_block.settings["timezone"] = hints.timezone
    else:
        feed_block.guess("timezone", "UTC", "the sender's zone, in which times become days")
    found = _sample(db, file, hints, block)
    rows, totals = (found.rows[:-1], found.rows[-1]) if found.grid.totals_line and found.rows else (found.rows, None)
    if not rows:
        raise UsageError(f"{file.name} has no rows to draft from")
    rows, passed_over = summaries.set_aside(rows)
    columns = _columns(found, rows, hints, block)
    if names.stem(file.name).lower().replace("-", "_") != name:
        block.guess("files", names.pattern(file.name), "what the names of later files will match")
    _layout(found, block)
    _key(columns, block)
    _control(columns, totals, found, block)
    if passed_over:
        conditions = [*filter(None, [block.settings.get("pass_over")])]
        conditions += [summaries.condition(label, columns, found.grid.header) for label in passed_over]
        block.guess("pass_over", " or ".join(conditions), "these lines are taken for totals or balances, not records")
    columns += dates.instants(columns)
    first = ("key", "occurrence", "version", "controls")
    block.settings = {
        setting: block.settings[setting] for setting in first if setting in block.settings
    } | block.settings
    return Draft(feed, name, feed_block, block, columns)


def _sample(db: DuckDBPyConnection, file: DeliveredFile, hints: Hints, block: Block) -> Sample:
    if hints.encoding:
        block.settings["encoding"] = hints.encoding
    try:
        return sample(
            db, file, Layout(encoding=hints.encoding, sheet=hints.sheet, has_header=hints.header), SAMPLE_ROWS
        )
    except UnreadableError as error:
        if hints.encoding or not isinstance(error, UndecodableError):
            line = f", line {error.line}" if error.line else ""
            advice = " (here, pass --encoding)" if isinstance(error, UndecodableError) else ""
            raise UsageError(f"{file.name}{line}: {error}{advice}") from None
    block.guesses["encoding"] = "the file is not UTF-8; check that accented letters come out right"
    return _sample(db, file, replace(hints, encoding=USUAL_LEGACY_ENCODING), block)


def _layout(found: Sample, block: Block) -> None:
    dialect = found.dialect
    if dialect.sheet:
        block.guess("sheet", names.inert(str(dialect.sheet)), "the sheet that holds the rows")
    if not found.grid.header.exists:
        block.guess("has_header", False, "the first line looks like a record; if it is not, use --header")
        if found.grid.delimiter:
            block.settings["delimiter"] = "tab" if found.grid.delimiter == "\t" else found.grid.delimiter
        if dialect.skip_lines:
            block.guess("skip_lines", dialect.skip_lines, "the lines above the first record are taken for titles")


def _columns(found: Sample, rows: list[list[str]], hints: Hints, block: Block) -> list[DraftColumn]:
    header = found.grid.header
    if found.grid.delimiter:
        usual = max({len(row) for row in rows}, key=[len(row) for row in rows].count)
        rows = [row for row in rows if len(row) == usual]
    columns: list[DraftColumn] = []
    for index in range(len(header.names) if header.exists else max(map(len, rows))):
        label, values = header.label(index), [row[index] if index < len(row) else "" for row in rows]
        is_named = header.named([label]) == [index] and label.replace("\n", "").isprintable() and bool(spelling(label))
        if is_named or any(values):
            name = names.plain(label, "field", [column.name for column in columns])
            source = names.inert(label) if is_named else f"column{index + 1}"
            columns.append(DraftColumn(name=name, values=values, source=source))
    currencies = [column for column in columns if _holds_currencies(column, header.exists)]
    currency = currencies[0] if currencies else None
    if currency and not header.exists:
        currency.name = "currency"
    for column in columns:
        words = set(column.name.split("_"))
        nearest = max(currencies, key=lambda other: len(words & set(other.name.split("_"))), default=None)
        _type(column, hints, nearest.name if nearest else None, header.exists, block)
        if column.is_money and len(currencies) > 1:
            column.guesses["currency_column"] = "the file has several currency columns"
    amounts.join_sides(columns, header.exists)
    for column in columns:
        taken = [other.name for other in columns if other is not column]
        if not header.exists and column.source and column is not currency:
            is_moment = column.data_type.startswith(("date", "timestamp"))
            is_first_amount = column is next((other for other in columns if other.is_money), None)
            column.name = names.plain("amount" if is_first_amount else "date" if is_moment else column.name, "", taken)
        if column.is_money and not column.name.endswith("_minor"):
            column.name = names.plain(f"{column.name[:34]}_minor", "", taken)
        if column.source and (not header.named([column.source]) or spelling(column.source) != spelling(column.name)):
            column.settings = {"header": column.source} | column.settings
    return columns


def _holds_currencies(column: DraftColumn, has_header: bool) -> bool:
    codes = {value.upper() for value in column.values}
    is_named = bool(re.search("curr|ccy|devise|wahrung|moneda|moeda", column.name))
    return (is_named or not has_header) and bool(codes - {""}) and all(map(is_currency, codes - {""}))


def _type(column: DraftColumn, hints: Hints, currency_column: str | None, has_header: bool, block: Block) -> None:
    written = column.values
    column.values = ["" if value in STAND_INS else value for value in written]
    if not column.filled:
        column.guesses["data_type"] = "the sample has no value for it"
    elif {value.lower() for value in column.filled} <= {"true", "false"}:
        column.data_type = "boolean"
    elif not dates.propose(column, hints) and not amounts.propose(column, hints, currency_column, has_header):
        has_numbers = any(map(amounts.NUMBER.fullmatch, column.filled))
        if has_numbers and amounts.MONEY_WORDS.search(column.name):
            column.guesses["data_type"] = "named like an amount, but some cells are not; `pass_over` any such lines"
    stand_ins = set(written) & set(STAND_INS)
    if stand_ins and (column.data_type != "varchar" or amounts.MONEY_WORDS.search(column.name)):
        known = block.settings.get("empty_values", [])
        block.guess("empty_values", sorted({*known, *stand_ins}), "taken to mean no value, in every column")


def _numbers_the_lines(column: DraftColumn) -> bool:
    """A serial number starts again in the next file, where as a key it would overwrite these records."""
    counts_from_one = column.values == [str(number) for number in range(1, len(column.values) + 1)]
    return counts_from_one and not re.search("(^|_)id$", column.name)


def _key(columns: list[DraftColumn], block: Block) -> None:
    def identifies(column: DraftColumn) -> bool:
        return all(column.values) and len(set(column.values)) == len(column.values)

    texts = [column for column in columns if column.data_type == "varchar" and column.filled]
    texts = [column for column in texts if not _numbers_the_lines(column)]
    moments = [column for column in columns if column.data_type.startswith(("date", "timestamp"))]
    candidates = [column for column in texts if KEY_WORDS.search(column.name)]
    if not texts:
        candidates = moments[:1]
    elif texts[0] is columns[0] and all(re.fullmatch(r"\S*\d\S*", value) for value in texts[0].values):
        candidates.append(texts[0])
    if unique := [column for column in candidates if identifies(column)]:
        block.guess("key", [unique[0].name], "it is filled and differs on every line of the sample")
        if any(column.name == "version" and column.data_type == "bigint" and all(column.values) for column in columns):
            block.guess("version", "version", "from the column's name")
        return
    # A running balance is left out, since a line that arrives late changes all those after it.
    money = [column for column in columns if column.is_money and not column.is_balance]
    wanted = [*moments[:1], *texts, *money[:1]] or columns
    parts = [column for column in columns if any(column is one for one in wanted)]
    required = next((column for column in [*moments[:1], *money[:1], *parts] if all(column.values)), parts[0])
    for column in parts:
        if column is not required and (column.data_type == "varchar" or not all(column.values)):
            column.settings["optional"] = True
    block.guess("key", [column.name for column in parts], "no column identifies a line, so these do together")
    block.settings["occurrence"] = True


def _control(columns: list[DraftColumn], totals: list[str] | None, found: Sample, block: Block) -> None:
    if totals is None:
        block.guess("controls", [], "the file carries no totals; if the sender gives any, declare them")
        return
    place, label = next((index + 1, cell) for index, cell in enumerate(totals) if cell)
    condition = f"column{place} = '{label}'"

    def is_totalled(column: DraftColumn) -> bool:
        sources = [column.source or column.settings["debit"]]
        return any(any(totals[index : index + 1]) for index in found.grid.header.find(sources))

    sums = [c.name for c in columns if c.is_money and not c.is_balance and is_totalled(c)]
    if sums:
        block.guess("controls", [{"trailer": condition, "sums": sums}], "the last line is taken for the sender's total")
    else:
        block.settings["controls"] = []
        block.guess("pass_over", condition, "the last line is a total, of no money column")
