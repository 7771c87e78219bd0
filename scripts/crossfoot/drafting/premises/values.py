"""Columns whose values say whether a line counts, which way it goes, or whose it is."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from crossfoot.base.money import is_currency
from crossfoot.base.written_dates import NAMED_MONTH
from crossfoot.drafting import names, vocabulary
from crossfoot.drafting.amounts import Amount, Direction
from crossfoot.drafting.cells import Line
from crossfoot.drafting.drafts import DraftColumn
from crossfoot.drafting.premises import TOO_MANY_FOR_CHANCE
from crossfoot.drafting.questions import Interview
from crossfoot.drafting.signs import MOST_SIDES
from crossfoot.drafting.table import FileColumn

MOST_VALUES = 30
MOST_CARDS = 5
MOST_UNEXPLAINED = 8
# A word or a few, or a short code. Names of people and things are longer, or have numbers.
LIKE_A_KIND = re.compile(r"[^\s\d@]+(?: [^\s\d@]+){0,2}|\w{0,3}")


def declare_values(
    declared: Mapping[FileColumn, DraftColumn], records: Sequence[Line], *, are_all_positive: bool
) -> None:
    """A status says whether a line counts. Where no amount has a sign, its kind may say which way it goes."""
    has_address = any(column.says(vocabulary.ADDRESS) for column in declared)
    for column, one in declared.items():
        texts = set(column.texts(records))
        # The reader sees a stand-in such as `-` as written, unless it is in `empty_values`.
        values = sorted(map(_declarable, texts | {line[column.index].written for line in records}))
        if one.is_money or "debit" in one.settings or column.kind == "date" or len(texts) > MOST_VALUES:
            continue
        if _is_status(column, texts - {""}, has_address):
            one.guess("values", values, "lines with these count; any other blocks")
        elif are_all_positive and _is_kind(column, texts - {""}):
            one.guess("unsigned_values", values, "these go one way; another kind with no minus blocks")


def declare_sides(declared: Mapping[FileColumn, DraftColumn], in_doubt: Direction | None) -> None:
    if in_doubt and (one := declared.get(in_doubt.column)) and "values" not in one.settings:
        values = sorted(map(_declarable, (*in_doubt.debits, *in_doubt.credits)))
        one.guess("unsigned_values", values, "another kind with no minus blocks, with or without `direction`")


def declare_account(declared: Mapping[FileColumn, DraftColumn], records: Sequence[Line]) -> None:
    """With no balance to tell, only such a column shows that a file is another account's or another company's."""
    # One card account has a number for each of its cards.
    most = MOST_CARDS if any(column.says(vocabulary.CARD) for column in declared) else 1
    sides = [one.settings.get("direction") for one in declared.values()]
    for column, one in declared.items():
        if column.source in sides:
            continue
        texts = sorted(set(column.texts(records)))
        is_account = vocabulary.OWN_ACCOUNT.are_all_of(vocabulary.NUMBER.removed_from(column.label))
        is_account = is_account and len(texts) <= most and all(sum(map(str.isdigit, text)) >= 4 for text in texts)
        is_company = vocabulary.OWN_COMPANY.are_all_of(column.label) and len(texts) == 1 < len(records) and all(texts)
        if (is_account or is_company) and one.data_type == "varchar":
            one.guess("values", list(map(_declarable, texts)), "a line of another account or company blocks")
        elif len(texts) == 1 and len(records) >= TOO_MANY_FOR_CHANCE and _may_say_whose(column, one, texts[0]):
            one.guess("values", [_declarable(texts[0])], "every line has it, so it may say whose the file is")


def declare_unexplained(
    declared: Mapping[FileColumn, DraftColumn], records: Sequence[Line], amount: Amount, interview: Interview
) -> None:
    """No list has every header for a status or a kind. So a column of a few words is one, unless known not to be."""
    is_signed = any((amount.value(line) or 0) < 0 for line in records)
    sides = [one.settings.get("direction") for one in declared.values()]
    for column, one in declared.items():
        texts = set(column.texts(records))
        words = sorted(texts - {""})
        is_settled = {"values", "unsigned_values"} & one.settings.keys() or column.source in sides
        are_few = len(texts) <= MOST_UNEXPLAINED and 2 * len(words) <= len(records)
        if is_settled or column.kind != "text" or not are_few or _is_explained(column, words):
            continue
        listed = sorted(map(_declarable, texts | {line[column.index].written for line in records}))
        why = "it may be a status or a kind, so a new value blocks; delete this if it is neither"
        one.guess("values" if is_signed else "unsigned_values", listed, why)
        is_asked = any(str(column) in question for question in interview.open)
        if not is_signed and not is_asked and 1 < len(words) <= MOST_SIDES and not all(map(_is_known_to_count, words)):
            interview.leave(
                f"No {amount} is negative. Do the lines whose {column} is {' or '.join(words)} all count, and go one "
                "way? As drafted they are added up. Otherwise leave some out with `pass_over`, or give that amount "
                f"`direction: {column.source}`, with `debit_values` and `credit_values`."
            )


def _is_known_to_count(text: str) -> bool:
    return any(words.occur_in(text) for words in (vocabulary.BOOKED, vocabulary.UNDER_WAY, vocabulary.TENDER))


def _is_explained(column: FileColumn, texts: list[str]) -> bool:
    known = (
        vocabulary.DESCRIPTION,
        vocabulary.WHOLE,
        vocabulary.OWNER,
        vocabulary.PARTY,
        vocabulary.HOLDER,
        vocabulary.ADDRESS,
        vocabulary.REGION,
        vocabulary.CATEGORY,
        vocabulary.KIND,
        vocabulary.CARD,
        vocabulary.REMARK,
        vocabulary.CURRENCY,
        vocabulary.PERIOD,
        vocabulary.PAYOUT,
        vocabulary.IDENTIFIER,
    )
    are_currencies = all(is_currency(text.upper()) for text in texts)
    return any(map(column.says, known)) or are_currencies or not all(map(LIKE_A_KIND.fullmatch, texts))


def _may_say_whose(column: FileColumn, one: DraftColumn, text: str) -> bool:
    """A warehouse or a shop may be called anything. What changes with each file, or from line to line, is known."""
    varies = (
        vocabulary.BATCH,
        vocabulary.PERIOD,
        vocabulary.DATE,
        vocabulary.PAYOUT,
        vocabulary.KIND,
        vocabulary.CATEGORY,
    )
    is_settled = one.data_type != "varchar" or {"values", "unsigned_values"} & one.settings.keys()
    # Under such a header, even a code lasts.
    names_a_party = any(map(column.says, (vocabulary.PARTY, vocabulary.ACCOUNT, vocabulary.OWN_COMPANY)))
    return (
        not is_settled
        and (is_a_lasting_name(text) or (names_a_party and bool(text) and not column.says(vocabulary.EVENT)))
        and not is_currency(text.upper())
        and not any(map(column.says, varies))
    )


def is_a_lasting_name(text: str) -> bool:
    is_numbered = sum(map(str.isdigit, text)) > 2 or NAMED_MONTH.search(text.lower())
    return any(map(str.isalpha, text)) and not is_numbered and "{" not in text


def _declarable(text: str) -> str:
    return names.inert(text) if "{" in text else unicodedata.normalize("NFC", text)


def _is_status(column: FileColumn, texts: set[str], has_address: bool) -> bool:
    known = (vocabulary.BOOKED, vocabulary.PENDING, vocabulary.VOID)
    said = [any(words.are_all_of(text) and not re.search(r"\d", text) for words in known) for text in texts]
    if column.says(vocabulary.PAYOUT):
        return False
    if column.says(vocabulary.REGION) and not any(said):
        return not has_address and any(len(text) > 2 for text in texts)
    is_flag = {text.lower() for text in texts} <= {"true", "false", "yes", "no", "y", "n", "0", "1"}
    if column.says(vocabulary.BALANCE) and any(map(vocabulary.NO_EFFECT.are_all_of, texts)):
        return True
    # An empty `Date posted` is no flag, but an empty `Voided` is.
    if is_flag and any(map(column.says, known if texts else known[1:])):
        return True
    # A flag that never varies in the sample may be what says that a line counts, as `Posting` does.
    if is_flag and len(texts) == 1 and (not min(texts).isdigit() or column.says(vocabulary.REVERSAL)):
        return True
    if {text.lower() for text in texts} & {"live", "production"} and len(texts) <= 2:
        return True
    # A `Type` of `Settled` has `Refunded` for its fellow, which counts.
    return column.says(vocabulary.STATUS) or (sum(said) * 2 > len(said) and not column.says(vocabulary.KIND))


def _is_kind(column: FileColumn, texts: set[str]) -> bool:
    if any(map(column.says, (vocabulary.CARD, vocabulary.CATEGORY, vocabulary.NO_KIND))):
        return False
    # A `refund_of` that is empty throughout the sample is filled on the lines that go the other way.
    if not texts and (column.says(vocabulary.REVERSAL) or column.says(vocabulary.RETURN)):
        return True
    is_named = column.says(vocabulary.KIND) or column.says(vocabulary.SIDE_HEADER)
    one_way = {*filter(vocabulary.SALES.are_all_of, texts), *filter(vocabulary.INWARD.are_all_of, texts)}
    return is_named or (bool(texts) and texts == one_way and all(map(str.isalpha, texts)))
