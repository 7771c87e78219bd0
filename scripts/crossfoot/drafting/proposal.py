"""From a sample file to a draft. Each setting is proved by the file, is a guess that blocks when wrong, or is asked."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from duckdb import DuckDBPyConnection

from crossfoot.base.failures import UsageError
from crossfoot.base.sql import literal
from crossfoot.base.written_dates import range_in
from crossfoot.drafting import (
    balances,
    bank_files,
    cells,
    currencies,
    dates,
    layout,
    money,
    names,
    periods,
    table,
    ties,
    vocabulary,
)
from crossfoot.drafting.balances import Movement, Running
from crossfoot.drafting.cells import Line
from crossfoot.drafting.columns import Columns
from crossfoot.drafting.controls import Controls
from crossfoot.drafting.drafts import Block, Draft, DraftColumn, Hints
from crossfoot.drafting.keys import Keys
from crossfoot.drafting.lines import doubts, headings, pending, record_types
from crossfoot.drafting.lines.asides import Aside, Sorting
from crossfoot.drafting.lines.conditions import Conditions
from crossfoot.drafting.lines.record_types import RecordTypes
from crossfoot.drafting.lines.sorting import sort
from crossfoot.drafting.lines.totals import totalled_balances
from crossfoot.drafting.money import Money
from crossfoot.drafting.premises import arithmetic, extent, owners, values
from crossfoot.drafting.questions import Interview
from crossfoot.drafting.signs import Signs
from crossfoot.drafting.table import FileColumn
from crossfoot.intake.reader.files import DeliveredFile
from crossfoot.intake.reader.undeclared import Sample

FIRST_SETTINGS = ("key", "occurrence", "immutable", "version", "balance", "controls")


def propose(db: DuckDBPyConnection, file: DeliveredFile, hints: Hints, interview: Interview) -> Draft:
    name = hints.dataset or names.of_file(file.name)
    feed = hints.feed or name
    feed_block, block = Block({"deliveries": f"deliveries/{feed}"}), Block()
    if hints.inbox:
        feed_block.settings["inbox"] = hints.inbox
    if hints.timezone:
        feed_block.settings["timezone"] = hints.timezone
    else:
        feed_block.guess("timezone", "UTC", "the sender's zone, in which times become days")
    if names.stem(file.name).lower().replace("-", "_") != name:
        block.guess("files", names.pattern(file.name), "what the names of later files will match")
    if bank_format := bank_files.format_of(file):
        return Draft(feed, name, feed_block, block, bank_files.declare(file, bank_format, hints, block), [], [], False)
    found = layout.sample(db, file, hints, block, interview)
    if not found.rows:
        raise UsageError(f"{file.name} has no rows to draft from")
    lines = cells.read(db, [*found.guess.titles, *found.rows], file.path.parent)
    # With no header to end them, titles are told from records like any other line: `skip_lines` could swallow one.
    above = len(found.guess.titles) if found.grid.header.exists else 0
    proposal = Proposal(file.name, found, lines[:above], lines[above:], hints, interview, block)
    columns = proposal.work_out()
    block.settings = {name: block.settings[name] for name in FIRST_SETTINGS if name in block.settings} | block.settings
    return Draft(feed, name, feed_block, block, columns, proposal.proofs, interview.open, bool(proposal.unseen))


@dataclass(frozen=True)
class Outline:
    """What the sample has been found to hold. The rest of the draft follows from it."""

    columns: Columns
    records: Sequence[Line]
    """Without those that are pending."""
    asides: list[Aside]
    summed: list[Money]
    """The main amount first."""
    running: Running | None
    date: FileColumn | None
    has_identifier: bool

    @property
    def totals(self) -> list[Line]:
        return _totals(self.asides)


@dataclass
class Proposal:
    file_name: str
    sample: Sample
    titles: Sequence[Line]
    lines: Sequence[Line]
    hints: Hints
    interview: Interview
    block: Block
    proofs: list[str] = field(default_factory=list)
    guards: list[str] = field(default_factory=list)
    """Conditions that every record must meet."""

    def work_out(self) -> list[DraftColumn]:
        header, interview = self.sample.grid.header, self.interview
        types = record_types.find(header, self.titles, self.lines)
        asides, records = self._sort_lines(types)
        found = table.profile(header, records)
        running = balances.find(found, records)
        if starts_again := bool(running and running.starts_again):
            running = None
        order = dates.settle_order(
            [one.filled(self.lines) for one in found if one.kind == "date"], self.hints, interview
        )
        columns = Columns(found, records)
        signs = Signs(found, records, interview, bool(types))
        columns.declare(signs.settle(running), running, order)
        self._declare_money(columns, running, _totals(asides), is_day_first=order == "dmy", is_typed=bool(types))
        self._fix_currencies(columns, [*self.titles, *(aside.line for aside in asides)], running)
        self.guards += signs.guards(columns.declared)
        running = running or (None if starts_again else self._balance_by_name(columns))
        summed = sorted(
            (one for one in columns.money if one.column.is_summed), key=lambda one: _rank(one, running, records)
        )
        date = _date_of(found, records, self.file_name)
        keys = Keys(columns.declared, records, self.sample.repeating, self.block)
        has_identifier = keys.declare_identifier()
        unbooked = pending.find(found, records, running, interview, has_identifier=has_identifier)
        left_out = {aside.line for aside in unbooked}
        records = [line for line in records if line not in left_out]
        outline = Outline(columns, records, [*asides, *unbooked], summed, running, date, has_identifier)

        self._guard_records(outline, keys, signs)
        derived = self._declare_balance(running, columns, date) if running else []
        if columns.money:
            self._declare_what_counts(outline, signs)
            derived += self._declare_later_files(outline, keys)
        controls = self._declare_controls(outline, types)
        self._declare_other_checks(outline, keys, controls)
        derived += self._declare_files(outline)
        drafted = [*columns.drafted, *headings.columns_of(outline.asides, columns), *derived]
        return drafted + dates.instants(drafted)

    def _sort_lines(self, types: RecordTypes | None) -> tuple[list[Aside], list[Line]]:
        if types:
            self.guards.append(f"column1 = {literal(types.code)}")
            return [], list(types.records)
        layout.ask_about_titles(self.titles, self.interview)
        seen = layout.SAMPLE_ROWS if self.unseen else len(self.lines)
        sorting = Sorting(self.sample.grid.header, self.lines, seen, self.interview)
        asides = sort(sorting)
        if sorting.kept:
            # The reader would take them for totals.
            self.block.settings["records"] = "true"
        return asides, sorting.records()

    def _guard_records(self, outline: Outline, keys: Keys, signs: Signs) -> None:
        """Also declares the key, where no column is an identifier."""
        columns, records, running = outline.columns, outline.records, outline.running
        # A line that moves the balance counts, whatever it calls itself.
        if outline.summed and not running:
            for question in doubts.questions(columns.found, records, outline.summed[0].amount, outline.totals):
                self.interview.leave(question)
            self.guards += doubts.guards(columns.declared, records)
        if outline.has_identifier:
            self.guards += signs.series_guards(columns.declared, keys.first_of_key)
        else:
            self.guards += pending.guards(columns.declared, records)
            self._declare_content_key(outline)
            if outline.date and not running:
                keys.declare_batches()
        self.guards += keys.guards()

    def _declare_what_counts(self, outline: Outline, signs: Signs) -> None:
        header, declared, records = self.sample.grid.header, outline.columns.declared, outline.records
        values.declare_values(declared, records, are_all_positive=signs.all_positive is not None)
        values.declare_sides(declared, signs.in_doubt)
        extent.declare_no_summaries(self.block, records)
        if header.exists:
            unread = [name for at, name in enumerate(header.names) if at not in {one.index for one in declared}]
            self.block.settings["unread_columns"] = [names.inert(name) for name in unread if name.strip()]
            owners.declare_unread_titles(self.block, self.titles)
        above = [line for line in self.lines if line.number < records[0].number and not header.exists]
        owners.declare_titles(
            self.block,
            [*self.titles, *above],
            outline.columns.money,
            has_identifier=outline.has_identifier,
            has_balance=bool(outline.running),
        )

    def _declare_later_files(self, outline: Outline, keys: Keys) -> list[DraftColumn]:
        """Whether a later file adds to this one, repeats it or replaces it."""
        derived = []
        if not outline.running:
            derived = self._declare_period(keys, outline.columns)
            keys.drop_figures_from_a_snapshot()
        periods.declare_own_titles(self.block, self.file_name, self.titles)
        if outline.has_identifier and outline.date:
            may_be_a_list = not outline.running and periods.may_be_a_list(self.file_name, outline.date, outline.records)
            keys.declare_downloads(outline.date, may_be_a_list=may_be_a_list)
        return derived

    def _declare_controls(self, outline: Outline, types: RecordTypes | None) -> Controls:
        columns, records, summed = outline.columns, outline.records, outline.summed
        cell_names = {column.index: one.name for column, one in columns.declared.items() if "debit" not in one.settings}
        if not outline.running:
            totalled = totalled_balances([one.amount for one in columns.money], records, outline.totals)
            summed += [one for one in columns.money if one.amount in totalled]
        amount_places = [column.index for one in summed for column in one.amount.columns]
        date_place = outline.date.index if outline.date else None
        conditions = Conditions(records, cell_names, amount_places, date_place, outline.asides)
        controls = Controls(records, len(records) + self.unseen, summed, columns.quantities, conditions, self.interview)
        if types:
            controls.add_record_types(types)
        else:
            running = outline.running if "balance" in self.block.settings else None
            controls.add_asides(outline.asides, self.titles, running)
        self._declare_lines(controls, columns)
        return controls

    def _declare_other_checks(self, outline: Outline, keys: Keys, controls: Controls) -> None:
        """Those that stand in for the balances and totals which the file lacks."""
        block, columns, records, grid = self.block, outline.columns, outline.records, self.sample.grid
        if "overlap" in block.settings and keys.comes_again_each_period() and not controls.controls:
            extent.declare_least_rows(block, len(records) + self.unseen)
        if not columns.money:
            return
        if not outline.running and not any("closing" in control for control in controls.controls):
            values.declare_account(columns.declared, records)
            if outline.summed:
                values.declare_unexplained(columns.declared, records, outline.summed[0].amount, self.interview)
        if not outline.running and not self.unseen:
            if outline.has_identifier:
                keys.declare_consecutive()
            arithmetic.declare_zero_sums(block, outline.summed, records)
            arithmetic.declare_documents(block, outline.summed, columns.declared, records)
        arithmetic.declare_sums(block, columns.money, columns.quantities, records)
        arithmetic.declare_one_currency(block, columns.money, columns.declared, records)
        if not controls.controls and grid.delimiter and grid.ends_its_last_line:
            extent.declare_whole_lines(block, columns.declared, records)

    def _declare_files(self, outline: Outline) -> list[DraftColumn]:
        if "files" not in self.block.settings:
            return []
        columns, records = outline.columns, outline.records
        days = filter(None, dates.days(outline.date.filled(records) if outline.date else []))
        batches = {
            text for one in columns.found if vocabulary.BATCH.are_all_of(one.label) for text in one.texts(records)
        }
        pattern = self.block.settings["files"] = names.pattern(self.file_name, days, batches)
        if columns.money and not outline.has_identifier and not outline.running:
            return owners.file_number(self.file_name, pattern, columns.drafted)
        return []

    @property
    def unseen(self) -> int:
        """How many of the file's lines the sample lacks."""
        return self.sample.count - len(self.sample.rows)

    def _declare_money(
        self, columns: Columns, running: Running | None, totals: Sequence[Line], *, is_day_first: bool, is_typed: bool
    ) -> None:
        records, interview = columns.records, self.interview
        context = " ".join([self.file_name, *(cell.text for line in (*self.titles, *totals) for cell in line.cells)])
        settled = currencies.Currencies(
            columns.money,
            columns.found,
            records,
            totals,
            context,
            is_day_first,
            self.hints,
            interview,
            self.sample.grid.shown_currencies,
        )
        settled.settle(running)
        columns.declare_amounts(money.settle_mark(columns.money, records, interview))
        columns.name(currencies.columns_of(columns.found, records))
        for one in columns.money:
            if isinstance(one.currency, str):
                one.column.settings["currency"] = one.currency
            else:
                one.column.settings["currency_column"] = columns.declared[one.currency].name
        self.guards += settled.guards(columns.declared)
        is_for_people = not is_typed and (self.sample.grid.is_sheet or bool(running and running.is_proved))
        money.declare_units(columns.money, records, self.hints, interview, is_for_people=is_for_people)
        money.ask_about_scale(columns.money, self.titles, interview)
        columns.ask_about_text_amounts(interview)

    def _fix_currencies(self, columns: Columns, others: Sequence[Line], running: Running | None) -> None:
        """A control takes its currency from its own line, so one whose line has none needs the amount's to be fixed."""
        needing = [one for one in columns.money if ties.need_one_currency(one, columns.records, others)]
        # A balance has the currency of the amount that moves it.
        shared = {one.currency for one in needing} if running else set()
        for one in columns.money:
            if isinstance(one.currency, FileColumn) and (one in needing or one.currency in shared):
                code = one.currency_of(columns.records[0])
                why = "the file's totals name no currency, so a line in another blocks"
                columns.declared[one.currency].guess("values", sorted({*one.currency.texts(columns.records)}), why)
                del one.column.settings["currency_column"]
                one.currency = one.column.settings["currency"] = code

    def _balance_by_name(self, columns: Columns) -> Running | None:
        """A statement's balance that the sample does not bear out. With one line, that is no fault of the file's."""
        named = [one for one in columns.money if not one.column.is_summed]
        summed = [one for one in columns.money if one.column.is_summed and not one.amount.column.says(vocabulary.FEE)]
        if len(named) != 1 or len(summed) != 1 or not vocabulary.RUNNING_BALANCE.are_all_of(named[0].amount.label):
            return None
        figures = named[0].amount.column.numbers(columns.records)
        if len(figures) == 1 and named[0].currency == summed[0].currency:
            return Running(named[0].amount, Movement(summed[0].amount), None, [], 0)
        if len(set(figures)) > 1 and _date_of(columns.found, columns.records, self.file_name):
            self.interview.leave(
                f"Why does {named[0].amount} not follow from {summed[0].amount}? The sample may lack lines, or the "
                "amounts their signs. It is drafted with no `balance`, as if it were not a running one."
            )
        return None

    def _declare_content_key(self, outline: Outline) -> None:
        columns, running, date = outline.columns, outline.running, outline.date
        keys = Keys(columns.declared, outline.records, (), self.block)
        # Two equal payments on one day differ only in the balance that each leaves.
        balance = next((one for one in columns.money if running and one.amount == running.balance), None)
        keys.declare_content(date, next(iter(outline.summed), None), balance)
        if date and not all(date.texts(keys.records)):
            self.interview.leave(
                f"What tells a line with no {date} from an equal one in another file? As drafted, the second is taken "
                "for a repeat. Ask the sender for a date or an identifier on every line."
            )

    def _declare_period(self, keys: Keys, columns: Columns) -> list[DraftColumn]:
        is_sure = keys.comes_again_each_period()
        may_come_again = is_sure or keys.may_come_again(self.file_name, columns.money)
        has_period = may_come_again and bool(periods.in_name(self.file_name))
        if periods.declare_snapshot(self.block, self.file_name, self.titles, columns, self.interview, has_period):
            # It says when the list stood so. If the draft is turned to adding lines, it stops a month being lost.
            return [periods.column(self.file_name, columns)] if has_period else []
        if not may_come_again:
            return [periods.name_column(columns)] if keys.may_list_parties(self.file_name) else []
        if periods.declare_own_period(self.block, columns):
            return []
        return periods.declare_period(self.block, self.file_name, self.titles, columns, self.interview, is_sure=is_sure)

    def _declare_balance(self, running: Running, columns: Columns, date: FileColumn | None) -> list[DraftColumn]:
        """Returns the column that moves the balance, where the file has none that does so as it stands."""
        movement = running.movement
        balance, amount = columns.declared[running.balance.column], columns.declared[movement.amount.column]
        if not balance.is_money or not amount.is_money:
            return []
        derived = []
        if movement.is_opposite or movement.fee:
            expression = f"-{amount.name}"
            if movement.fee:
                fee = columns.declared[movement.fee.column].name
                expression = f"{amount.name} {'-' if movement.fee_sign < 0 else '+'} coalesce({fee}, 0)"
            currency = {name: value for name, value in amount.settings.items() if name.startswith("currency")}
            name = names.plain("balance_change_minor", "", [one.name for one in columns.drafted])
            settings = {"expression": expression, **currency, "units": "minor"}
            derived = [DraftColumn(settings, name=name, data_type="bigint", is_summed=bool(movement.fee))]
        if movement.is_opposite:
            self.interview.leave(
                f"Which way does {movement.amount} go? {running.balance} falls as it rises. If the balance is what is "
                f"owed, {amount.name} is right as written. If it is what is held, sum {derived[0].name} instead."
            )
        proof = {"column": balance.name, "of": (derived or [amount])[0].name}
        declared: dict[str, object] = dict(proof)
        if running.by and columns.declared[running.by].name != amount.settings.get("currency_column"):
            declared["by"] = [columns.declared[running.by].name]
        if date:
            declared["date"] = columns.declared[date].name
        if running.is_proved:
            self.block.settings["balance"] = declared
            sign = ", whose debits are therefore positive" if movement.amount.counts_debits else ""
            self.proofs.append(f"{proof['column']} is the running balance of {proof['of']}{sign}")
        else:
            self.block.guess("balance", declared, "taken for a running balance, which the sample does not prove")
        return derived

    def _declare_lines(self, controls: Controls, columns: Columns) -> None:
        block = self.block
        if controls.controls:
            block.settings["controls"] = controls.controls
            self.proofs += controls.proofs()
        else:
            block.guess("controls", [], "the file carries no totals; if the sender gives any, declare them")
        if self.guards:
            block.guess("records", " and ".join(self.guards), "every record of the sample is so; any other line blocks")
        if controls.passed_over:
            block.guess("pass_over", " or ".join(controls.passed_over), "these lines are taken not to be records")
        typed = [column for column, one in columns.declared.items() if one.data_type != "varchar"]
        # A condition that a cell is empty must see a stand-in as the draft did.
        places = [column.index for column in (columns.found if controls.passed_over or controls.controls else typed)]
        if stand_ins := {line[index].written for line in self.lines for index in places} & set(cells.STAND_INS):
            block.guess("empty_values", sorted(stand_ins), "taken to mean no value, in every column")


def _totals(asides: Sequence[Aside]) -> list[Line]:
    return [aside.line for aside in asides if aside.role == "total"]


def _rank(one: Money, running: Running | None, records: Sequence[Line]) -> tuple[bool, ...]:
    """The main amount is the one that moves the balance, or else the first that every line has and that is no fee."""
    is_moving = bool(running and one.amount == running.movement.amount)
    is_empty = all(column.kind == "empty" for column in one.amount.columns)
    is_unnamed = one.amount.is_plain and not one.amount.column.is_named_money
    has_gaps = any(one.amount.value(line) is None for line in records)
    return not is_moving, is_empty, one.amount.column.says(vocabulary.FEE), has_gaps, is_unnamed


def _date_of(columns: Sequence[FileColumn], records: Sequence[Line], file_name: str) -> FileColumn | None:
    """The date that places a line on a statement: one that every line has, and that cuts and orders them."""
    named = range_in(file_name)

    def merit(column: FileColumn) -> tuple[int, bool, bool, bool, bool]:
        days = [day for day in dates.days(column.filled(records)) if day]
        is_sorted = days in (sorted(days), sorted(days, reverse=True))
        is_within = bool(named and all(named.first <= day <= named.last for day in days))
        is_booking = column.says(vocabulary.BOOKING)
        return len(column.filled(records)), is_within, is_within and is_booking, is_sorted, is_booking

    return max((column for column in columns if column.kind == "date"), key=merit, default=None)
