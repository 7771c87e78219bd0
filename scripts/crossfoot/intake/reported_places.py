"""How many decimal places the reports of format 1 showed a currency with."""

import re
from pathlib import Path

from babel import Locale, UnknownLocaleError

from crossfoot.base.money import Places
from crossfoot.ledger.ledger import Ledger

FIGURES_TRIED = 200


def reported_places(ledger: Ledger, home: Path, currency: str) -> int | None:
    """0 or 2, by the latest report that shows a recorded figure in just one of those ways."""
    for row in ledger.currencies.reported_by_format_1(currency, FIGURES_TRIED):
        try:
            report = (home / "reports" / row.run_id / "report.md").read_text(encoding="utf-8")
            locale = Locale.parse((row.locale or "en").replace("-", "_"))
        except (OSError, ValueError, UnknownLocaleError):
            continue
        shown = {
            places: Places({currency: places}).localize(row.figure.normalize(), currency, locale) for places in (0, 2)
        }
        fitting = [places for places, text in shown.items() if _holds(report, text)]
        if len(fitting) == 1:
            return fitting[0]
    return None


def _holds(report: str, figure: str) -> bool:
    return bool(re.search(rf"(?<![\d.,]){re.escape(figure)}(?![.,]?\d)", report.replace("\\", "")))
