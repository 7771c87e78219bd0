"""Where each account's two balances start, and whether each side's items lead from there to its sender's own."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from crossfoot.base.money import Places
from crossfoot.base.records import Record
from crossfoot.base.sql import identifier, literal, render
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.match_models import BuiltSide
from crossfoot.declarations.matching import SIDES, Matching, Opening, Side
from crossfoot.evidence.matches.stated_balances import Stated, stated_balances, together
from crossfoot.intake.landed import Landing
from crossfoot.ledger.ledger import Ledger
from crossfoot.store.connection import Connection

BROUGHT_FORWARD = re.compile(r"(?i)opening bal|brought forward|\bb/fw?d?\b|beginning bal|starting bal")
Basis = Literal["declared", "stated", "assumed", "nothing"]


class Account(Record):
    group: dict[str, str | None]
    currency: str | None
    day: str
    """The first for which it has a statement."""
    start: int
    """What both sides hold besides their items."""
    basis: Basis
    """`assumed` is one side's stated opening, taken for the other's too."""
    tied: list[Side]
    """The sides whose items lead to a balance that their sender has stated."""
    last_days: dict[Side, str]
    """That of each side's newest item."""


@dataclass
class _Items:
    """One account's."""

    group: dict[str, str | None]
    currency: str | None
    first_day: date
    totals: dict[Side, int] = field(default_factory=lambda: dict.fromkeys(SIDES, 0))
    opening: Opening | None = None
    starts: dict[Side, int] = field(default_factory=dict)
    tied: list[Side] = field(default_factory=list)
    last_days: dict[Side, str] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return "".join(f" for {name} {value}" for name, value in self.group.items())


class _UnopenedError(Exception):
    pass


def open_accounts(
    ledger: Ledger,
    connection: Connection,
    catalogue: Catalogue,
    landing: Landing,
    node: Any,
    sides: Mapping[Side, BuiltSide],
) -> tuple[list[Account], list[str]]:
    """The accounts, and why any has no statement that can be true."""
    matching, places = catalogue.matchings[node.unique_id], landing.places
    try:
        accounts = _totalled(connection, node.relation_name, matching)
    except _UnopenedError as error:
        return [], [str(error)]
    problems: list[str] = []
    for role, side in sides.items() if matching.ties_to_balances else ():
        problems += _tie(accounts, role, side.name, [*stated_balances(ledger, catalogue, landing, side)], places)
    for each in accounts:
        if len({*each.starts.values()}) > 1:
            problems.append(_opens_apart(each, sides, places))
        elif _basis(each) == "assumed" and (key := _own_opening(connection, node.relation_name, each)):
            problems.append(
                f"item {key} looks like an opening balance{each.label}, which would then count twice. Leave it out of "
                "its side, and give both sides' balances under `opening`"
            )
    return [_as_account(each) for each in accounts], problems


def _totalled(connection: Connection, relation: str, matching: Matching) -> list[_Items]:
    days = sorted({each.day for each in matching.opening})
    query = render("evidence/matches/totals.sql", relation=relation, by=matching.by, days=days, total=connection.total)
    rows = connection.query(query)
    currencies = {row["currency"] for row in rows}
    accounts: dict[tuple[str | None, ...], _Items] = {}
    for opening in matching.opening:
        if not opening.currency and len(currencies) != 1:
            raise _UnopenedError("its items are not all in one currency, so give each `opening` its `currency`")
        currency = opening.currency.upper() if opening.currency else next(iter(currencies))
        given = {name.lower(): str(value) for name, value in opening.by.items()}
        group: dict[str, str | None] = {name: given[name] for name in matching.by}
        starts: dict[Side, int] = {"source": opening.source_minor, "target": opening.target_minor}
        account = _Items(group, currency, opening.day, opening=opening, starts=starts)
        if accounts.setdefault((currency, *group.values()), account) is not account:
            raise _UnopenedError(f"it has two of `opening`{account.label}")
    for row in rows:
        group = {name: row[f"group_{place}"] for place, name in enumerate(matching.by, 1)}
        new = _Items(group, row["currency"], row["first_day"])
        account = accounts.setdefault((row["currency"], *group.values()), new)
        account.totals[row["side"]] = int(row["total"])
        account.last_days[row["side"]] = str(row["last_day"])
        if account.opening:
            # Items that are dated by then are brought forward, and are in that side's balance already.
            account.starts[row["side"]] -= int(row[f"until_{days.index(account.opening.day)}"])
        else:
            account.first_day = min(account.first_day, row["first_day"])
    return [accounts[name] for name in sorted(accounts, key=str)]


def _tie(accounts: list[_Items], role: Side, name: str, stated: list[Stated], places: Places) -> Iterator[str]:
    for account in accounts:
        if not (own := [each for each in stated if each.may_be_of(account.group, account.currency)]):
            continue
        # A side may be one of its feed's accounts, or all of them.
        starts = {start for each in (*own, together(own)) for start in _starts_that_tie(account, role, each)}
        if len(starts) == 1:
            account.starts[role] = starts.pop()
            account.tied.append(role)
        elif starts:
            yield f"{name} may open with more than one balance{account.label}; give both sides' under `opening`"
        else:
            total = account.totals[role]
            gaps = {
                each.closing: account.starts.get(role, each.closing - each.moved) + total
                for each in (*own, together(own))
            }
            closing, reached = min(gaps.items(), key=lambda pair: abs(pair[0] - pair[1]))
            yield (
                f"{name} closes at {places.format(reached, account.currency)}{account.label}, and its sender's own "
                f"balance is {places.format(closing, account.currency)}. Look for a line that a model drops or "
                "doubles, a statement that never came or is withdrawn, or a wrong `opening`. An allowed break does not "
                "close this gap. If the side is meant to be a part of its feed, set `ties_to_balances: false`"
            )


def _starts_that_tie(account: _Items, role: Side, stated: Stated) -> Iterator[int]:
    total = account.totals[role]
    # A card's or a ledger's sender may write with the other sign.
    for sign in (1, -1) if stated.moved or account.opening else (1,):
        for closing in (sign * stated.closing, sign * stated.other_closing):
            if account.starts[role] + total == closing if account.opening else total == sign * stated.moved:
                yield closing - total


def _opens_apart(account: _Items, sides: Mapping[Side, BuiltSide], places: Places) -> str:
    gap = places.format(account.starts["source"] - account.starts["target"], account.currency)
    apart = f"the opening balance of {sides['source'].name}, less that of {sides['target'].name}, leaves {gap}"
    if not account.opening:
        return f"{apart} unexplained{account.label}. Give both under `opening`, with the items that were then open"
    return (
        f"{apart} that the items up to {account.opening.day} do not explain{account.label}. Bring forward each item "
        "that was then open, and no other"
    )


def _own_opening(connection: Connection, relation: str, account: _Items) -> str | None:
    """An item by which the side that states no balance may have brought its own in."""
    (role,) = {*SIDES} - account.starts.keys()
    values = account.group | {"currency": account.currency, "side": role}
    own = " and ".join(f"{identifier(name)} is not distinct from {literal(value)}" for name, value in values.items())
    first = f'select min("day") from {relation} where {own}'
    for item in connection.query(
        f'select "key", amount_minor, narrative from {relation} '
        f"where {own} and status <> 'matched' and \"day\" = ({first}) order by 1"
    ):
        if item["amount_minor"] in account.starts.values() or BROUGHT_FORWARD.search(item["narrative"]):
            return str(item["key"])
    return None


def _basis(account: _Items) -> Basis:
    if account.opening:
        return "declared"
    if len(account.starts) == len(SIDES):
        return "stated"
    return "assumed" if any(account.starts.values()) else "nothing"


def _as_account(account: _Items) -> Account:
    return Account(
        group=account.group,
        currency=account.currency,
        day=account.first_day.isoformat(),
        start=next(iter(account.starts.values()), 0),
        basis=_basis(account),
        tied=account.tied,
        last_days={side: account.last_days.get(side, str(account.first_day)) for side in SIDES},
    )
