"""Keeping records' values out of what is recorded for good."""

import re

WITHHELD = "(personal)"
WHOLE_ROW = re.compile(r"(?<=Failing row contains )\(.*\)", re.DOTALL)
# Where the database's own words begin: after DuckDB's kind of error, dbt's name for the node, or the server's name.
DATABASE_SAYS = re.compile(r"\w Error: |Database Error in [^()]*\([^()]*\) |\b(?:postgres|trino): ")
PYTHON_SAYS = re.compile(r"Python model failed:\s|(?=Traceback \(most recent)")
# After a pivot, their names are values.
NAMES_OTHER_COLUMNS = re.compile(r"Candidate bindings:\s|Perhaps you meant\s")
# These are about a query's text or the machine, and quote no row.
QUOTES_NO_ROW = re.compile(
    r"(?:Binder|Catalog|Parser|Compilation|IO|Out of Memory) Error|does not exist|syntax error|permission denied"
    r"|_NOT_FOUND|SYNTAX_ERROR|TYPE_MISMATCH|[Cc]onnection (?:refused|to server|was lost|already closed)"
)


def without_values(error: str, has_personal: bool) -> str:
    """A database's error, which may repeat the row or the value that it could not take, in quotes or not."""
    start = (NAMES_OTHER_COLUMNS if QUOTES_NO_ROW.search(error) else DATABASE_SAYS).search(error)
    if has_personal and (start := PYTHON_SAYS.search(error) or start):
        return (
            f"{error[: start.end()]}the rest is not shown, since it may quote a `personal` value; `dbt build` shows it"
        )
    return WHOLE_ROW.sub("(not shown)", error)
