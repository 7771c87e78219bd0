"""What is so in the sample, and must be so in a later file for its lines to count in the same way."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import combinations, pairwise, permutations, product

from crossfoot.base.money import is_currency
from crossfoot.base.written_dates import NAMED_MONTH, latin, month_names, periods_in
from crossfoot.drafting import amounts, names, symbols, vocabulary
from crossfoot.drafting.amounts import Direction
from crossfoot.drafting.cells import Line
from crossfoot.drafting.drafts import Block, DraftColumn
from crossfoot.drafting.money import Money
from crossfoot.drafting.table import FileColumn
from crossfoot.intake.reader import summaries
from crossfoot.intake.reader.titles import first_word

MOST_VALUES = 30
MOST_CARDS = 5
TOO_MANY_FOR_CHANCE = 10
# Such a title says who made the file, and not whose it is.
MADE_BY = re.compile(r"(?i)\b(?:by|user\w*|von|par|por|benutzer|usu[aá]rio|utilisateur|date|time|page)\b")
BETWEEN_PARTS = re.compile(r"\s+[-\u2013\u2014|/]\s+")
IBAN = re.compile(r"\b[A-Z]{2}\d\d(?:[A-Z0-9]{11,30}|(?: [A-Z0-9]{4}){2,7}(?: \d{1,3})?)\b(?![.,/-]\d)")
ACCOUNT_LABEL = re.compile(
    r"(?i)(?:\b(?:account|acct|a/c|card|\w*konto|compte|cuenta|conta|conto|rekening|rachunek|сч[её]т)|口座|账号)"
    r"(?:\W*(?:number|nummer|num|no|nr|n°|id|ending(?: in)?|corrente|courant|番号))?[\s:\uff1a#.=\-(]*"
)
ACCOUNT_NUMBER = re.compile(r"[A-Za-z*]{0,12}[\d*]+(?:[-./ ][\d*Xx]+)*")
DATE_OR_AMOUNT = re.compile(
    r"(?<![\d.-])(?:(?:\d\d?[-/.])?\d\d?[-/.](?:19|20)\d\d|(?:19|20)\d\d(?:[-/.]\d\d?){1,2}|\d\d?[/.]\d\d?[/.]\d\d"
    r"|\d{1,3}(?:[.,]?\d{3})?[.,]\d\d)(?![\d.-])"
)
LEGAL_FORM = (
    r"(?i:inc|llc|llp|ltd|limited|plc|corp|corporation|gmbh|ltda|sarl|srl|pty|pvt)|AG|KG|UG|AB|Oy|ApS|SAS|[BN]\.?V|S\.A"
)
COMPANY = re.compile(rf"(?<!\w)(?:(?:[A-ZÀ-Þ][\w'.&-]*|&),? )+(?:{LEGAL_FORM})(?!\w)")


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
        and (_is_a_lasting_name(text) or (names_a_party and bool(text) and not column.says(vocabulary.EVENT)))
        and not is_currency(text.upper())
        and not any(map(column.says, varies))
    )


def _is_a_lasting_name(text: str) -> bool:
    is_numbered = sum(map(str.isdigit, text)) > 2 or NAMED_MONTH.search(text.lower())
    return any(map(str.isalpha, text)) and not is_numbered and "{" not in text


def declare_least_rows(block: Block, count: int) -> None:
    """A payroll has much the same people each month. With no total, only its length shows that half are missing."""
    if count >= TOO_MANY_FOR_CHANCE and "by" in block.settings["overlap"] and block.settings.get("mode") != "snapshot":
        block.guess("row_count_band", {"min": count * 2 // 3}, "a list that is far shorter than the sample may be cut")


def declare_zero_sums(block: Block, summed: Sequence[Money], records: Sequence[Line]) -> None:
    """A journal, or a batch that ends with its payout, is its own control."""
    for one in summed if len(records) >= TOO_MANY_FOR_CHANCE else ():
        values = [one.amount.value(line) or 0 for line in records]
        if sum(values) == 0 and sum(map(bool, values)) > 2:
            block.guess(
                "sums_to_zero",
                [*block.settings.get("sums_to_zero", []), one.name],
                "so a file that is cut short blocks",
            )


def declare_documents(
    block: Block, summed: Sequence[Money], declared: Mapping[FileColumn, DraftColumn], records: Sequence[Line]
) -> None:
    """Two journals that have each other's line still cancel together."""
    cancelling = [one for one in summed if one.name in block.settings.get("sums_to_zero", ())]
    for column, one in declared.items() if cancelling else ():
        if not any(map(column.says, (vocabulary.IDENTIFIER, vocabulary.DOCUMENT))) or one.data_type != "varchar":
            continue
        sums: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
        for money, line in product(cancelling, records):
            sums[money.name, line[column.index].text] += money.amount.value(line) or 0
        if len(sums) > 2 * len(cancelling) and not any(sums.values()):
            block.guess("sums_to_zero_by", [one.name], "the lines of each cancel in the sample")
            return


def declare_sums(
    block: Block, money: Sequence[Money], quantities: Mapping[FileColumn, str], records: Sequence[Line]
) -> None:
    """Where gross is fee and net on every line, a line that has lost a digit or swapped two columns shows."""
    values = {one: [one.amount.value(line) or 0 for line in records] for one in money[: amounts.COLUMNS_COMPARED]}
    varied = [one for one in values if len({*values[one]} - {0}) > 2]
    found: list[dict[str, object]] = [
        {"total": total.name, "parts": [one.name, other.name]}
        for total in varied
        for one, other in combinations([each for each in varied if each is not total], 2)
        if total.currency == one.currency == other.currency
        and all(a == b + c for a, b, c in zip(values[total], values[one], values[other], strict=True))
    ]
    found += [
        {"total": total.name, "parts": [name, price.name], "multiplied": True}
        for (total, price), (column, name) in product(permutations(varied, 2), quantities.items())
        if total.currency == price.currency
        and values[total] != values[price]
        and values[total]
        == [(column.number(line) or 0) * each for line, each in zip(records, values[price], strict=True)]
    ]
    if found:
        block.guess("adds_up", found, "it is so on every line of the sample")


def declare_one_currency(
    block: Block, money: Sequence[Money], declared: Mapping[FileColumn, DraftColumn], records: Sequence[Line]
) -> None:
    """While every line is in the books' own currency, nothing shows which amounts are in that one on a foreign line."""
    proofs = [{each["total"], *each["parts"]} for each in block.settings.get("adds_up", ())]
    if balance := block.settings.get("balance"):
        proofs.append({balance["column"], balance["of"]})
    for column, one in declared.items():
        sharing = [each.name for each in money if each.currency is column]
        tied = set(sharing[:1])
        for proof in proofs * len(proofs):
            tied |= proof if tied & proof else set()
        codes = set(column.texts(records))
        if not tied.issuperset(sharing) and len({code.upper() for code in codes} - {""}) == 1:
            one.guess("values", sorted(codes), "no line shows whether all the amounts are in it; another code blocks")


def declare_unread_titles(block: Block, titles: Sequence[Line]) -> None:
    texts = ("|".join(cell.text for cell in line.cells) for line in titles if line.filled)
    block.settings["unread_titles"] = sorted(set(map(first_word, texts)))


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


def declare_no_summaries(block: Block, records: Sequence[Line]) -> None:
    """Unless such a line is one of the sample's records, as a ledger's opening entry is."""
    texts = {cell.text for line in records for cell in line.cells if not cell.is_number}
    if not any(map(re.compile(summaries.PATTERN).fullmatch, texts)):
        block.settings["refuse_summary_lines"] = True


def declare_whole_lines(block: Block, declared: Mapping[FileColumn, DraftColumn], records: Sequence[Line]) -> None:
    """A file that stops inside its last cell may read as well as a whole one, and no total is there to tell."""
    last = max(declared, key=lambda column: column.index)
    # The reader itself misses the decimals of an amount that always has as many.
    places = {len(cell.digits.partition(last.mark or ".")[2]) for cell in last.filled(records)}
    if last.kind != "date" and (last.kind != "number" or len(places) > 1 or 0 in places):
        block.guess("refuse_cut_lines", True, "the sample ends its last line, so a file that does not is cut short")


def declare_titles(
    block: Block, titles: Sequence[Line], money: Sequence[Money], *, has_identifier: bool, has_balance: bool
) -> None:
    """With no identifier or balance, two people's equal lines would be one, so it also matters whose the file is."""
    needs_owner = not has_identifier and not has_balance
    said = [*_accounts(titles), *_companies(titles), *(_owners(titles) if needs_owner else ())]
    said += [] if has_balance else _labelled(titles)
    if any(isinstance(one.currency, str) for one in money):
        said += sorted(symbols.named_in(" ".join(cell.text for line in titles for cell in line.cells)))
    if said:
        block.guess("titles_say", list(dict.fromkeys(said)), "a file of another company, account or currency blocks")


def names_an_account(sheet: str) -> bool:
    """`Visa 4411` does. A longer number with no label is as likely to be the time of the export."""
    if periods_in(sheet) or vocabulary.BATCH.occur_in(sheet) or NAMED_MONTH.search(sheet.lower()):
        return False
    most = "" if ACCOUNT_LABEL.search(sheet) else "5"
    return bool(re.search(rf"(?<!\d)(?!20\d\d(?!\d))\d{{4,{most}}}(?!\d)", sheet) or IBAN.search(sheet))


def file_number(file_name: str, pattern: str, columns: Sequence[DraftColumn]) -> list[DraftColumn]:
    """The number that `files` keeps. Once that is widened, it stops two files' equal lines from being taken for one."""
    kept = re.search(r"([a-z]*[-_ #]?)\d{4,}", pattern)
    if not kept:
        return []
    expression = rf"(?i)(?<![a-z\d]){re.escape(kept[1])}(\d+)"
    if len(set(re.findall(expression, file_name))) != 1:
        return []
    column = DraftColumn(name=names.plain("file_number", "", [one.name for one in columns]))
    column.guess(
        "from_file_name", expression, "an equal line under another number blocks; delete it if that is a repeat"
    )
    return [column]


def _labelled(titles: Sequence[Line]) -> list[str]:
    """The `Leeds` of `Warehouse: Leeds`, or of a title that has `Warehouse` and `Leeds` for its two cells."""
    lines = ("|".join(line[index].text for index in line.filled) for line in titles)
    pairs = [pair for line in lines for pair in re.findall(r"([^|:\d]+):[\s|]*([^|:]+)(?=\||$)", line)]
    pairs += [(line[line.filled[0]].text, line[line.filled[1]].text) for line in titles if len(line.filled) == 2]
    pairs = [(label, name) for label, name in pairs if not ACCOUNT_LABEL.fullmatch(name)]
    return [name.strip() for label, name in pairs if _is_a_lasting_name(name) and not MADE_BY.search(label)]


def _owners(titles: Sequence[Line]) -> Iterator[str]:
    for line in titles:
        texts = [part.strip() for index in line.filled for part in line[index].text.split(":") if part.strip()]
        for label, name in pairwise(texts):
            is_label = not vocabulary.OWNER.removed_from(vocabulary.ACCOUNT.removed_from(label))
            is_name = not re.search(r"[\d{]", name) and not vocabulary.OWNER.are_all_of(name)
            if is_label and vocabulary.OWNER.occur_in(label) and is_name and not NAMED_MONTH.search(name.lower()):
                yield name


def _companies(titles: Sequence[Line]) -> list[str]:
    """Names with a legal form, or else the first line of a report's heading: company, report, period."""
    texts = [line[index].text for line in titles for index in line.filled]
    found = [name for text in texts for name in COMPANY.findall(text)]
    # What stands beside the company's name may be its branch, as in `Acme Ltd - Leeds warehouse`.
    parts = [part for text in texts if COMPANY.search(text) for part in BETWEEN_PARTS.split(text)]
    found += [
        part
        for part in parts
        if part and not (COMPANY.search(part) or MADE_BY.search(part) or month_names() & {*latin(part).split("_")})
    ]
    headings = [line[line.filled[0]].text for line in titles if len(line.filled) == 1]
    if not found and len(headings) > 2 and headings[0] == texts[0]:
        found = headings[:1]
    return [name for name in found if not re.search(r"[\d{]", name) and not NAMED_MONTH.search(name.lower())]


def _accounts(titles: Sequence[Line]) -> Iterator[str]:
    """Each IBAN, and each number that follows a word for an account or stands under one."""
    candidates = []
    for line in titles:
        text = "  ".join(line[index].text for index in line.filled)
        yield from IBAN.findall(text)
        candidates += [text[label.end() :] for label in ACCOUNT_LABEL.finditer(text)]
    # DATEV's first line has the client's number in its twelfth cell, with no label.
    yield from (line[11].text for line in titles if line[0].text == "EXTF" and line[11].text.isdigit())
    for above, line in pairwise(titles):
        if not any(re.search(r"\d", cell.text) for cell in above.cells):
            candidates += [line[index].text for index in above.filled if ACCOUNT_LABEL.fullmatch(above[index].text)]
    for text in candidates:
        number = ACCOUNT_NUMBER.match(DATE_OR_AMOUNT.sub("|", text.lstrip("'")))
        if not number or IBAN.match(text):
            continue
        is_year = bool(re.fullmatch(r"20\d\d", number[0]))
        if sum(map(str.isdigit, number[0])) >= 4 and not is_year:
            yield number[0]
