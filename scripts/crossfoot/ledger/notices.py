"""A run's notices, with one that is the same for many deliveries said once."""

import re

from crossfoot.ledger.ledger import Ledger
from crossfoot.local import Row


def notices_of(ledger: Ledger, run: Row) -> list[Row]:
    names = sorted({name for own in (run["considered"] or {}).values() for name in own}, key=len, reverse=True)
    delivery = re.compile(rf"delivery ({'|'.join(map(re.escape, names))})(?![\w-])" if names else r"(?!)()")
    alike: dict[tuple[str, ...], list[str]] = {}
    for row in ledger.rows("select topic, message from notices where run_id = ? order by entry, line", run["run_id"]):
        before, *rest = delivery.split(row["message"], maxsplit=1)
        name, after = rest or ("", "")
        alike.setdefault((row["topic"], before, after), []).append(name)
    return [
        {"topic": topic, "message": f"{before}{_named(own)}{after}"} for (topic, before, after), own in alike.items()
    ]


def _named(deliveries: list[str]) -> str:
    own = list(dict.fromkeys(filter(None, deliveries)))
    if len(own) < 2:
        return f"delivery {own[0]}" if own else ""
    return f"each of {len(own):,} deliveries ({own[0]} to {own[-1]})"
