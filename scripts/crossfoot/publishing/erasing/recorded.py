"""An erased record's values in the ledger, which is never rewritten."""

from collections.abc import Collection

from crossfoot.base import local
from crossfoot.base.local import Row
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.record_columns import made_from
from crossfoot.evidence.exceptions.counted_records import VALUE_FIELDS
from crossfoot.ledger.exceptions import Withholding
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.releases import ReferenceFile


def lines_holding(ledger: Ledger, values: list[str]) -> list[Row]:
    """The `entry` of each, and the `rule` that it is about, if any."""
    seed = "try(decode(from_base64(body ->> 'content')))"
    text = f"if(kind = '{ReferenceFile.kind}', {seed}, body::varchar)"
    words = rf"regexp_replace(lower({text}), '[^\p{{L}}\p{{N}}]+', ' ', 'g')"
    lines = (
        f"(select entry, body ->> 'rule' as rule, {words} as words from lines), unnest(?::varchar[]) as erased (text)"
    )
    return local.rows(
        ledger.db, f"select distinct entry, rule from {lines} where contains(words, text) order by all", values
    )


def withhold_what_rules_recorded(
    ledger: Ledger, catalogue: Catalogue, values: list[str], columns: Collection[str]
) -> None:
    """A memo may have named somebody before any dataset had that name. `columns` are those that hold the values."""
    if columns and (holding := {row["rule"] for row in lines_holding(ledger, values)} - {None}):
        tests = (rule.node for rule in catalogue.rules if rule.node and rule.name in holding)
        names = {*columns, *(name for test in tests for name in made_from(catalogue, test, columns))}
        # dbt's own tests return a column under a name of theirs.
        names |= {*VALUE_FIELDS.values()}
        spared = [rule.name for rule in catalogue.rules if rule.name not in holding]
        ledger.withhold(Withholding(names=sorted(names), spared_rules=spared))
