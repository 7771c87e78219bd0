"""The search for a running balance. Where one follows, it gives the amount, its sign and the lines' order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import permutations

from crossfoot.drafting import amounts, dates, directions, vocabulary
from crossfoot.drafting.amounts import ZERO, Amount, Direction
from crossfoot.drafting.cells import Line
from crossfoot.drafting.table import FileColumn

# The search needs only enough lines to tell one reading from another. The gates then prove the whole file.
LINES_SEARCHED = 200
MOST_COLUMNS = 12
MOST_KINDS = 30


@dataclass(frozen=True)
class Step:
    """A change of the balance, and the lines that must account for it."""

    change: Decimal
    lines: Sequence[Line]


@dataclass(frozen=True)
class Movement:
    amount: Amount
    is_opposite: bool = False
    """Whether the balance falls as an amount with no sides rises."""
    fee: Amount | None = None
    fee_sign: int = -1

    def value(self, line: Line) -> Decimal:
        value = (self.amount.value(line) or ZERO) * (-1 if self.is_opposite else 1)
        return value + self.fee_sign * (self.fee.value(line) or ZERO) if self.fee else value


@dataclass(frozen=True)
class Running:
    balance: Amount
    movement: Movement
    by: FileColumn | None
    steps: Sequence[Step]
    held: int
    """How many of the steps the movement accounts for."""

    @property
    def is_proved(self) -> bool:
        return 0 < self.held == len(self.steps)

    @property
    def starts_again(self) -> bool:
        """Whether it is only a report's total so far, which goes back to zero for each customer or account."""
        broken = [step.lines for step in self.steps if sum(map(self.movement.value, step.lines)) != step.change]
        return bool(broken) and all(
            self.balance.value(lines[-1]) == sum(map(self.movement.value, lines)) for lines in broken
        )

    def stands_still(self, line: Line) -> bool:
        return any(list(step.lines) == [line] and not step.change for step in self.steps)

    def counts(self, line: Line) -> bool:
        return self.is_proved and any(line in step.lines and step.change for step in self.steps)


def find(columns: Sequence[FileColumn], records: Sequence[Line]) -> Running | None:
    named = amounts.as_named(columns, records)
    lines = records[:LINES_SEARCHED]
    orders = _orders(columns, lines)
    plain = [amount for amount in named if amount.is_plain and not amount.column.is_named_measure]
    balances = [amount for amount in plain if amount.column.is_named_balance]
    found = []
    for balance in (balances or plain)[:MOST_COLUMNS]:
        others = [amount for amount in named if amount is not balance and not amount.column.is_named_balance]
        balance = directions.of_balance(balance, columns, records)
        for by in (None, *(_groupings(columns, lines) if balances else ())):
            for order in orders:
                steps = _steps(balance, order, by)
                for movement in _movements(others[:MOST_COLUMNS], columns, records, steps):
                    held = [step for step in steps if sum(map(movement.value, step.lines)) == step.change]
                    if any(step.change for step in held):
                        found.append(Running(balance, movement, by, steps, len(held)))
            if any(one.is_proved for one in found):
                break
    found = [one for one in found if _is_believable(one, records)]
    # Among equals the first is the plainest reading.
    best = max(found, key=lambda one: (one.is_proved, one.held), default=None)
    return _with_idle_fee(best, plain, records) if best else None


def _with_idle_fee(running: Running, plain: Sequence[Amount], records: Sequence[Line]) -> Running:
    """A `Fee` that is always zero beside a bare `Amount` is taken to be on top. If it is not, the balance breaks."""
    movement = running.movement
    if movement.fee or movement.is_opposite or vocabulary.fold(movement.amount.label) != "amount":
        return running
    for fee in plain:
        if vocabulary.fold(fee.label) == "fee" and set(fee.column.numbers(records)) == {ZERO}:
            return replace(running, movement=replace(movement, fee=fee))
    return running


def _is_believable(running: Running, records: Sequence[Line]) -> bool:
    column = running.balance.column
    if column.is_named_balance:
        if running.by:
            return running.is_proved and (len(running.steps) > 1 or running.by.says(vocabulary.CURRENCY))
        # A sign that is learnt from a step cannot also be proved by it.
        direction = running.movement.amount.direction
        return running.is_proved or not direction or running.held > len(direction.debits + direction.credits)
    changes = {step.change for step in running.steps}
    # One step that is always the same, such as a unit's price, proves little.
    if len(changes) == 1 and (len(running.steps) > 1 or not amounts.has_decimals(column, records)):
        return False
    if len(running.steps) == 1 and column.is_named_money:
        return False
    return running.is_proved or running.held >= max(3, len(running.steps) / 2)


def _orders(columns: Sequence[FileColumn], lines: Sequence[Line]) -> list[Sequence[Line]]:
    """The orders in which the lines could have moved the balance."""
    either_way: list[Sequence[Line]] = [lines, lines[::-1]]
    dated = next((column for column in columns if column.kind == "date" and all(column.texts(lines))), None)
    if dated is None:
        return either_way
    days = dict(zip(lines, dates.days([line[dated.index] for line in lines]), strict=True))
    by_day: list[Sequence[Line]] = [sorted(order, key=lambda line: days[line] or date.min) for order in either_way]
    is_sorted = any(list(order) in by_day for order in either_way)
    # Dates such as 01/02 and 02/01 may yet be read the other way round.
    if is_sorted and not dates.are_ambiguous(dated.filled(lines)):
        return by_day
    return [*by_day, *(order for order in either_way if list(order) not in by_day)]


def _groupings(columns: Sequence[FileColumn], lines: Sequence[Line]) -> list[FileColumn]:
    """The columns that could tell one account's lines from another's."""
    return [
        column
        for column in columns
        if (column.says(vocabulary.ACCOUNT) or column.says(vocabulary.CURRENCY))
        and all(texts := column.texts(lines))
        and 1 < len(set(texts)) < len(lines)
    ]


def _steps(balance: Amount, lines: Sequence[Line], by: FileColumn | None) -> list[Step]:
    steps = []
    before: dict[str, Decimal] = {}
    since: dict[str, list[Line]] = defaultdict(list)
    for line in lines:
        group = line[by.index].text if by else ""
        since[group].append(line)
        if (value := balance.value(line)) is not None:
            if group in before:
                steps.append(Step(value - before[group], since[group]))
            before[group], since[group] = value, []
    return steps


def _movements(
    named: Sequence[Amount], columns: Sequence[FileColumn], records: Sequence[Line], steps: Sequence[Step]
) -> Iterator[Movement]:
    """Every way in which the amounts could move a balance, the plainest first."""
    lines = records[:LINES_SEARCHED]
    singles = [amount for amount in named if amount.is_plain]
    stated = [amount for amount in named if not amount.is_plain]
    for single in singles:
        for direction in directions.known(columns, single, lines):
            if (directed := directions.applied(single, direction, lines)) is not single:
                stated.append(directed)
    yield from map(Movement, stated)
    yield from (Movement(replace(amount, counts_debits=True)) for amount in stated)
    unnamed = [single.column for single in singles if not single.column.says(vocabulary.FEE)]
    unnamed += [column for column in columns if column.kind == "empty" and not column.label]
    for debit, credit in permutations(sorted(unnamed, key=lambda column: column.index), 2):
        if abs(debit.index - credit.index) == 1 and amounts.alternate(debit, credit, lines):
            pair = amounts.paired(debit, credit, lines)
            if min(credit.numbers(lines), default=0) >= 0 and _has_one_sign(debit, lines):
                yield Movement(pair)
    yield from map(Movement, singles)
    fees = [single for single in singles if single.column.says(vocabulary.FEE)]
    for amount in (*stated, *singles):
        yield from (Movement(amount, fee=fee, fee_sign=sign) for fee in fees if fee != amount for sign in (-1, 1))
    for single in singles:
        if min(single.column.numbers(lines), default=-1) >= 0:
            yield from (Movement(replace(single, direction=one)) for one in _learnt(single, columns, lines, steps))
    yield from (Movement(single, is_opposite=True) for single in singles)


def _has_one_sign(column: FileColumn, lines: Sequence[Line]) -> bool:
    return len({value > 0 for value in column.numbers(lines) if value}) <= 1


def _learnt(
    amount: Amount, columns: Sequence[FileColumn], lines: Sequence[Line], steps: Sequence[Step]
) -> Iterator[Direction]:
    """For an amount with no sign, each column whose values go with the way that the balance moves."""
    texts = [
        column for column in columns if column.kind == "text" and all(line[column.index].written for line in lines)
    ]
    texts = [column for column in texts if not column.says(vocabulary.KEY)]
    kinds = {column: {line[column.index].written.upper() for line in lines} for column in texts}
    for column in sorted(texts, key=lambda column: len(kinds[column])):
        moved = [(step.lines[0][column.index].written.upper(), step.change) for step in steps if len(step.lines) == 1]
        debits = {kind for kind, change in moved if change < 0}
        credits = {kind for kind, change in moved if change > 0}
        # The first line has no balance before it, so its kind may be left over.
        unseen = kinds[column] - debits - credits
        debits |= {kind for kind in unseen if vocabulary.OUT.occur_in(kind)}
        credits |= {kind for kind in unseen if vocabulary.IN.occur_in(kind)}
        is_kind = len(kinds[column]) <= 2 or len(kinds[column]) < len(lines) or column.says(vocabulary.KIND)
        is_text = not any("{" in kind for kind in kinds[column])
        if debits and debits ^ credits == kinds[column] and len(kinds[column]) <= MOST_KINDS and is_kind and is_text:
            yield Direction(column, tuple(sorted(debits)), tuple(sorted(credits)))
