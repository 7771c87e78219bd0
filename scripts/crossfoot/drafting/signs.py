"""Which way each amount goes: by the running balance, by the file's own words, or by asking."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise

from crossfoot.drafting import amounts, directions, vocabulary
from crossfoot.drafting.amounts import Amount, Direction
from crossfoot.drafting.balances import Running
from crossfoot.drafting.cells import Line
from crossfoot.drafting.drafts import DraftColumn
from crossfoot.drafting.questions import Interview
from crossfoot.drafting.table import FileColumn

MOST_KINDS = 20
MOST_SIDES = 3
REFUND = (
    "refund|chargeback|credit (note|memo)|\\bavoir\\b|rembours|gutschrift|erstattung|storno|reembolso|devolu|rimborso"
    "|nota d[ei] cr|[ck]redit(nota|fa[ck]t)|korekt|zwrot|\\biade|возврат|退款|返金|返品|환불"
    "|palautus|hyvitys|återbetal|refusjon|terugbetal|vratka|dobropis|visszatérít|pengembalian"
)
RETURNS = f"{REFUND}|reversal|withdrawal"
CREDIT_SERIES = "^(CN|CM|CRN|NC|GS|AV|RF)[^A-Za-z]"
REPAID = f"{REFUND}|payment.*thank you"


@dataclass
class Signs:
    columns: Sequence[FileColumn]
    records: Sequence[Line]
    interview: Interview
    has_record_types: bool
    all_positive: Amount | None = None
    """The main amount, where nothing in the sample shows how a line that goes the other way is written."""
    in_doubt: Direction | None = None
    """One that was asked about. If a person deletes it from the draft, a new kind of line must still block."""

    def settle(self, running: Running | None) -> list[Amount]:
        """Every amount of the file, in its order."""
        found = amounts.as_named(self.columns, self.records)
        proved = [running.movement.amount, running.balance] if running else []
        taken = {column for amount in proved for column in amount.columns}
        others = [amount for amount in found if not taken & set(amount.columns)]
        money = [amount for amount in others if amounts.looks_like_money(amount, self.records)]
        moving = [amount for amount in money if not amount.column.is_named_balance]
        settled = {amount: self._directed(amount, moving) for amount in moving if amount.is_plain and not running}
        others = [settled.get(amount, amount) for amount in others]
        moving = [settled.get(amount, amount) for amount in moving]
        is_open = not running and moving and all(amount.is_plain for amount in moving)
        if is_open and (doubtful := self._unnamed_pair(moving) or self._unsigned(moving)):
            others = [amount for amount in others if not set(amount.columns) & set(doubtful.columns)] + [doubtful]
            # A credit note's tax and total go the way that its net amount does.
            groups = (group for group in amounts.adding_up(moving, self.records) if Amount(doubtful.column) in group)
            along = {one for group in groups for one in group if not one.column.says(vocabulary.FEE)}
            others = [replace(one, direction=doubtful.direction) if one in along else one for one in others]
        return sorted([*proved, *others], key=lambda amount: min(column.index for column in amount.columns))

    def guards(self, declared: Mapping[FileColumn, DraftColumn]) -> list[str]:
        """New categories are ordinary, so they are not listed as kinds are. A refund with no sign must still block."""
        found, free_texts = [], []
        for column, one in declared.items():
            texts = column.texts(self.records)
            if column.kind != "text":
                continue
            # A till lists a refund among the ways to pay.
            if column.says(vocabulary.CATEGORY) or column.says(vocabulary.CARD):
                if all(text and not re.search(RETURNS, text.lower()) for text in texts):
                    found.append(f"not regexp_matches({one.name}, '(?i){RETURNS}')")
            elif any(" " in text for text in texts) and not any(re.search(REPAID, text.lower()) for text in texts):
                free_texts.append(one.name)
        if free_texts:
            found.append(f"not regexp_matches(concat({', '.join(free_texts)}), '(?i){REPAID}')")
        return self._unless_signed(declared, found)

    def series_guards(self, declared: Mapping[FileColumn, DraftColumn], key: FileColumn) -> list[str]:
        """Credit notes are numbered in a series of their own, and often have no sign."""
        texts = key.texts(self.records)
        if not all(text[:1].isalpha() and not re.match(CREDIT_SERIES, text) for text in texts):
            return []
        return self._unless_signed(declared, [f"not regexp_matches({declared[key].name}, '{CREDIT_SERIES}')"])

    def _unless_signed(self, declared: Mapping[FileColumn, DraftColumn], conditions: Sequence[str]) -> list[str]:
        if self.all_positive is None:
            return []
        amount = declared[self.all_positive.column].name
        return [f"({condition} or regexp_matches({amount}, '[-(]'))" for condition in conditions]

    def _directed(self, amount: Amount, moving: Sequence[Amount]) -> Amount:
        # The D of a detail record is no debit.
        columns = self.columns[1:] if self.has_record_types else self.columns
        found = directions.known(columns, amount, self.records)
        # A fee is charged whichever way its line goes, unless it has a side of its own.
        if not found or (amount.column.says(vocabulary.FEE) and len(moving) > 1 and len(found) == 1):
            return amount
        if amount.column.says(vocabulary.PER_UNIT) and any(other.is_named_measure for other in self.columns):
            return amount
        direction, column = found[0], found[0].column
        directed = directions.applied(amount, direction, self.records)
        if directed is amount:
            return amount
        values = directions.said(column, amount, self.records)
        is_named = directions.is_named(column, [direction.debits[0], direction.credits[0]])
        is_kind = not column.label or column.says(vocabulary.KIND)
        is_letter = max(map(len, values)) == 1 and values != {"-", "+"}
        if is_letter and not is_named and not is_kind and len(values) == 1 and not values <= {"D", "C"}:
            return amount
        if not directed.is_inverted:
            could_be_cards = all(map(vocabulary.CARD_TYPE.are_all_of, values)) and (
                not is_kind
                or bool(amounts.adding_up(moving, self.records))
                or any(other.says(vocabulary.CARD) for other in self.columns)
            )
            could_be_codes = is_letter and (not is_kind or (len(values) == 1 and not column.label))
            if is_named or not (could_be_cards or could_be_codes):
                return directed
            if not values & set(direction.debits):
                self.interview.leave(
                    f"Does {column} say which way {amount} goes? The sample has only credits. "
                    f"If it does, add `direction: {column.source}` to that column."
                )
                return amount
        self.in_doubt = None if directed.is_inverted else direction
        answer = self.interview.ask(
            f"Does {column} say which way {amount} goes?",
            ["yes, and debits are negative", "no, take the amounts as written"],
            "delete `direction` and the settings that follow it",
        )
        return amount if answer else directed

    def _unnamed_pair(self, moving: Sequence[Amount]) -> Amount | None:
        """Two columns that share the lines between them are a debit and a credit, but nothing says which is which."""
        # An invoice that is paid or else due has one of the two, and they are no sides.
        sides = [one.column for one in moving if not any(map(one.column.says, (vocabulary.FEE, vocabulary.OWED)))]
        sides += [column for column in self.columns if column.kind == "empty" and not column.label]
        for left, right in pairwise(sorted(sides, key=lambda column: column.index)):
            values = [list(filter(None, side.numbers(self.records))) for side in (left, right)]
            is_shared = len(values[0]) + len(values[1]) == len(self.records)
            if right.index != left.index + 1 or not is_shared or not amounts.alternate(left, right, self.records):
                continue
            if any(side.label and not found for side, found in zip((left, right), values, strict=True)):
                continue
            signs = [{value > 0 for value in side} for side in values]
            if signs == [{False}, {True}]:
                return amounts.paired(left, right, self.records)
            if signs == [{True}, {False}]:
                return amounts.paired(right, left, self.records)
            if False in signs[0] | signs[1]:
                continue
            if left.says(vocabulary.INWARD):
                left, right = right, left
            answer = self.interview.ask(
                f"No line has an amount in both {left} and {right}. Which is money out?",
                [str(left), str(right), "neither, they are separate amounts"],
                "swap `debit` and `credit`, or declare two columns",
            )
            return [amounts.paired(left, right, self.records), amounts.paired(right, left, self.records), None][answer]
        return None

    def _unsigned(self, moving: Sequence[Amount]) -> Amount | None:
        """Amounts that are all positive, though some lines are of a kind that goes the other way."""
        if any(value < 0 for amount in moving for value in amount.column.numbers(self.records)):
            return None
        amount = next((amount for amount in moving if not amount.column.says(vocabulary.FEE)), moving[0])
        for column in self.columns:
            if column.kind == "text" and (debits := self._against(column, amount)):
                credits = directions.said(column, amount, self.records) - debits
                answer = self.interview.ask(
                    f"No {amount} is negative. Is a line whose {column} is {' or '.join(sorted(debits))} money out?",
                    ["yes", "no, the others are", "no, take the amounts as written"],
                    "swap `debit_values` and `credit_values`, or delete them and `direction`",
                )
                sides = tuple(sorted(debits)), tuple(sorted(credits))
                if answer < 2:
                    self.in_doubt = Direction(column, *(sides[::-1] if answer else sides))
                    return replace(amount, direction=self.in_doubt)
                self.in_doubt, self.all_positive = Direction(column, *sides), amount
                return None
        if doubted := next(filter(self._has_unknown_kinds, self.columns), None):
            kinds = " or ".join(sorted(set(doubted.texts(self.records)) - {""}))
            self.interview.leave(
                f"No {amount} is negative. Do the lines whose {doubted} is {kinds} all go one way? As drafted they "
                f"are added up. Otherwise give that amount `direction: {doubted.source}`, with `debit_values` and "
                "`credit_values`."
            )
        elif refund := self._described_as_a_refund():
            self.interview.leave(
                f"No {amount} is negative. Does line {refund} go the other way from the rest? As drafted it is added. "
                "If it does, work out a signed amount in an `expression`, or have such lines sent with a minus."
            )
        self.all_positive = amount
        return None

    def _described_as_a_refund(self) -> Line | None:
        """In a file of refunds, every line is."""
        for column in (each for each in self.columns if each.kind == "text" and not each.says(vocabulary.STATUS)):
            found = [line for line in self.records if re.match(REFUND, line[column.index].text.lower())]
            if 0 < 2 * len(found) < len(self.records):
                return found[0]
        return None

    def _has_unknown_kinds(self, column: FileColumn) -> bool:
        """No list has every word for a refund. Many kinds are categories, but a few may be sides."""
        kinds = set(column.texts(self.records)) - {""}
        rest = vocabulary.KIND.removed_from(column.label)
        is_of_the_line = not rest or vocabulary.EVENT.begin(rest) or vocabulary.DOCUMENT.begin(rest)
        is_named = column.says(vocabulary.KIND) and is_of_the_line and not column.says(vocabulary.CATEGORY)
        sales = set(filter(vocabulary.SALES.are_all_of, kinds))
        others = {kind for kind in kinds - sales if not vocabulary.TENDER.are_all_of(kind)}
        names_a_party = any(map(column.says, (vocabulary.OWNER, vocabulary.ACCOUNT))) and not is_named
        if (
            column.kind != "text"
            or names_a_party
            or not others
            or not 1 < len(kinds) < min(len(self.records), MOST_KINDS)
        ):
            return False
        return (is_named and len(kinds) <= MOST_SIDES) or (bool(sales) and (is_named or len(kinds) <= MOST_SIDES))

    def _cancel(self, column: FileColumn, amount: Amount) -> bool:
        """Whether the lines of its two values have equal sums, as the sides of a journal have."""
        sums: dict[str, Decimal] = defaultdict(Decimal)
        for line in self.records:
            sums[line[column.index].written.upper()] += amount.value(line) or amounts.ZERO
        # An invoice's total that is repeated on its two lines would seem to, as would any pairs of equal lines.
        is_numbered = any(re.search(r"[^\W\d]\W*\d", value) for value in sums)
        return len(set(sums.values())) == 1 and len(set(amount.column.numbers(self.records))) > 1 and not is_numbered

    def _against(self, column: FileColumn, amount: Amount) -> set[str]:
        values = directions.said(column, amount, self.records)
        if len(values) > MOST_KINDS or column.says(vocabulary.CARD) or any("{" in value for value in values):
            return set()
        if "" in values:
            if values - {""} and values - {""} <= {*vocabulary.SIDES[0][0], *vocabulary.SIDES[0][1]} - {"C", "D"}:
                self.interview.leave(
                    f"Does {column} say which way {amount} goes? It is empty on some lines, so the amounts are drafted "
                    "as written. If it does, work out a signed amount in an `expression`."
                )
            return set()
        names_a_side = column.says(vocabulary.OUT) or column.says(vocabulary.IN)
        if names_a_side and values and values <= {"TRUE", "FALSE", "YES", "NO", "Y", "N", "1", "0"}:
            return {max(values) if column.says(vocabulary.OUT) else min(values)}
        if len(values) <= 1:
            return values if column.says(vocabulary.OUT) and column.says(vocabulary.IN) else set()
        if column.says(vocabulary.KIND) or column.says(vocabulary.SIDE_HEADER) or not column.label:
            against = set(filter(vocabulary.AGAINST.begin, values))
        else:
            is_repeated = len(values) < len(self.records) or any(map(vocabulary.WITH.are_all_of, values))
            against = set(filter(vocabulary.AGAINST.are_all_of, values)) if is_repeated else set()
        # To call one kind a receipt is to say that the others may not be.
        is_kind = column.says(vocabulary.KIND) or column.says(vocabulary.SIDE_HEADER)
        if not against and is_kind and (inward := set(filter(vocabulary.INWARD.are_all_of, values))):
            against = values - inward
        if not against and len(values) == 2 and self._cancel(column, amount):
            against = {min(values)}
        if not against and is_kind and _are_codes(column, values):
            said = Counter(line[column.index].written.upper() for line in self.records)
            against = {min(sorted(values), key=said.__getitem__)}
        if against:
            return against if against != values else set()
        is_code = max(map(len, values)) <= 2 and abs(column.index - amount.column.index) == 1
        is_code = is_code and all(map(str.isalpha, values)) and (len(column.label) <= 3 or column.says(vocabulary.KIND))
        is_spelt = all(vocabulary.fold(value) in vocabulary.fold(column.label).split() for value in values)
        is_side = is_code or is_spelt or directions.is_named(column, sorted(values))
        return {min(values)} if len(values) == 2 and is_side else set()


def _are_codes(column: FileColumn, values: set[str]) -> bool:
    """Nothing says which of `SI` and `SC`, or of `TD01` and `TD04`, is a credit note."""
    is_of_the_line = not any(map(column.says, (vocabulary.PAYMENT_METHOD, vocabulary.CATEGORY, vocabulary.NO_KIND)))
    return is_of_the_line and all(re.fullmatch(r"[A-Z]{1,2}|[A-Z]{0,2}\d{1,3}", value) for value in values)
