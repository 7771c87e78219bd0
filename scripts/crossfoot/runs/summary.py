"""A finished run's outcome, from the ledger."""

from crossfoot.failures import EXIT_CODES
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.notices import notices_of
from crossfoot.outcome import FAILURES_SHOWN, Outcome


def outcome_of(ledger: Ledger, run_id: str) -> Outcome:
    run = ledger.run(run_id)
    failures = ledger.rows(
        "select *, count(*) over () as total from failures where entry = ? order by list_position(?, class), line "
        "limit ?",
        run["last_entry"], list(EXIT_CODES), FAILURES_SHOWN,
    ) if run["outcome"] != "published" else []  # fmt: skip
    (exceptions,) = ledger.rows("select count(*) as open from exceptions where status in ('open', 'acknowledged')")
    return Outcome.model_validate(
        {
            "run_id": run_id,
            "outcome": "published" if run["outcome"] == "published" else "blocked",
            "rows_added": run["rows_added"],
            "published": ledger.engine.published,
            "exit_code": EXIT_CODES[failures[0]["class"]] if failures else 0,
            "deliveries": [{"feed": feed, "id": name} for feed, names in run["considered"].items() for name in names],
            "failures": failures,
            "failure_count": failures[0]["total"] if failures else 0,
            "notices": [row["message"] for row in notices_of(ledger, run)],
            "open_exceptions": exceptions["open"],
            "report": None,
        }
    )
