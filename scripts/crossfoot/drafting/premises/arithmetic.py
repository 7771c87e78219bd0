"""Amounts that add up in the sample, along a line or down a column."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import combinations, permutations, product

from crossfoot.drafting import amounts, vocabulary
from crossfoot.drafting.cells import Line
from crossfoot.drafting.drafts import Block, DraftColumn
from crossfoot.drafting.money import Money
from crossfoot.drafting.premises import TOO_MANY_FOR_CHANCE
from crossfoot.drafting.table import FileColumn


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
