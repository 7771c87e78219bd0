"""How many decimal places the reports of format 1 showed a currency with."""

import re

from babel import Locale, UnknownLocaleError

from crossfoot.ledger.ledger import Ledger
from crossfoot.money import Places

FIGURES_TRIED = 200
FIGURES = """
with figures as (
    select entry, run_id, currency, release_value as figure from readbacks
    union all
    select entry, run_id, currency, value from position_changes where is_money
)
select run_id, figure, any_value(run_settings.locale) as locale
from figures
inner join run_settings using (run_id)
where currency = ? and figure <> 0 and figures.entry in (select entry from seals where format = 1)
group by run_id, figure
order by max(figures.entry) desc
limit ?
"""


def reported_places(ledger: Ledger, currency: str) -> int | None:
    """0 or 2, by the latest report that shows a recorded figure in just one of those ways."""
    for row in ledger.rows(FIGURES, currency, FIGURES_TRIED):
        try:
            report = (ledger.engine.project.home / "reports" / row["run_id"] / "report.md").read_text(encoding="utf-8")
            locale = Locale.parse((row["locale"] or "en").replace("-", "_"))
        except (OSError, ValueError, UnknownLocaleError):
            continue
        shown = {
            places: Places({currency: places}).localize(row["figure"].normalize(), currency, locale)
            for places in (0, 2)
        }
        fitting = [places for places, text in shown.items() if _holds(report, text)]
        if len(fitting) == 1:
            return fitting[0]
    return None


def _holds(report: str, figure: str) -> bool:
    return bool(re.search(rf"(?<![\d.,]){re.escape(figure)}(?![.,]?\d)", report.replace("\\", "")))
