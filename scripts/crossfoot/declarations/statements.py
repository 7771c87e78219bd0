"""What proves a statement's lines: their running balance, and their agreement with the statements before."""

from typing import Literal

from crossfoot.declarations.settings import Names, Settings


class Balance(Settings):
    column: str
    of: str
    """The amount that moves it."""
    by: Names = []
    date: str | None = None


class Overlap(Settings):
    """How a delivery is compared with the stored lines of the days that it spans."""

    date: str | None = None
    by: Names = []
    whole_days: bool = True
    """Whether a file holds all the lines, so far, of each day that it spans."""
    when: Literal["always", "repeating"] = "always"
    """With `repeating`, only a delivery that brings some stored record again is taken for a fresh download."""
    cumulative: bool = False
    """Whether a delivery that repeats a record holds all that first came with it, whatever their days."""
    replaces_days: bool = False
    """Whether `replaces_by` also withdraws the stored lines of a day within a file on which the file has none."""
