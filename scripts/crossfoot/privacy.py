"""Keeping records' values out of what is recorded for good."""

import re

WITHHELD = "(personal)"
WHOLE_ROW = re.compile(r"(?<=Failing row contains )\(.*\)", re.DOTALL)
# A value may itself hold quotes, so all from the first to the last goes.
QUOTED = re.compile(r"""(?<![\w])['"].*['"]|(?<==)\(.*\)""", re.DOTALL)
# These are about a query's text, and come before any row is read.
OF_THE_QUERY = re.compile(
    r"(?:Binder|Catalog|Parser|Compilation) Error|does not exist|syntax error|_NOT_FOUND|SYNTAX_ERROR|TYPE_MISMATCH"
)


def without_values(error: str, has_personal: bool) -> str:
    """A database's error, which may quote the row or the value that it could not take."""
    error = WHOLE_ROW.sub("(not shown)", error)
    return QUOTED.sub(WITHHELD, error) if has_personal and not OF_THE_QUERY.search(error) else error
