"""Telling a file's fault from the machine's."""

import re

import duckdb

MACHINE = (
    duckdb.OutOfMemoryException,
    duckdb.FatalException,
    duckdb.InterruptException,
    duckdb.TransactionException,
    duckdb.ConnectionException,
    duckdb.PermissionException,
)
DISK = re.compile(r"write|space|quota|truncate|fsync|create directory|read-only|permission|open files", re.IGNORECASE)


def blames_the_file(error: duckdb.Error) -> bool:
    if isinstance(error, duckdb.IOException):
        return not DISK.search(re.sub(r"""(["']).*?\1""", "", str(error)))
    return not isinstance(error, MACHINE)


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300]
