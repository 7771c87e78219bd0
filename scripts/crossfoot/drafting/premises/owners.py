"""Whose a file is, by its titles, its sheet and its name."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from crossfoot.base.written_dates import NAMED_MONTH, latin, month_names, periods_in
from crossfoot.drafting import names, symbols, vocabulary
from crossfoot.drafting.cells import Line
from crossfoot.drafting.drafts import Block, DraftColumn
from crossfoot.drafting.money import Money
from crossfoot.drafting.premises.values import is_a_lasting_name
from crossfoot.intake.reader.titles import first_word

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


def declare_unread_titles(block: Block, titles: Sequence[Line]) -> None:
    texts = ("|".join(cell.text for cell in line.cells) for line in titles if line.filled)
    block.settings["unread_titles"] = sorted(set(map(first_word, texts)))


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
    return [name.strip() for label, name in pairs if is_a_lasting_name(name) and not MADE_BY.search(label)]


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
