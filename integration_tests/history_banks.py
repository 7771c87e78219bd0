"""Random banks, whose statements overlap, come late or again, and are now and then wrong. The truth is their books."""

import itertools
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal

PLACES = {"USD": 2, "JPY": 0, "KWD": 3}
# Few enough that equal lines, and lines that cancel, are common.
TEXTS, AMOUNTS = ["Tea", "ATM", "Wages"], [-2050, -325, 2050, 90075]
STYLES = list(itertools.product(["running", "day ends", "opening and closing", "none"], [False, True]))


@dataclass(frozen=True)
class Line:
    number: int
    day: date
    text: str
    currency: str
    amount: int
    balance: int


@dataclass
class Download:
    number: int
    lines: list
    """As the bank's books have them."""
    written: list
    fault: str | None = None
    follows_a_pause: bool = False
    """Whether days are missing before it, which only a long enough history shows."""

    @property
    def name(self):
        return f"d{self.number}"


class Bank:
    def __init__(self, chance, balances, newest_first, currencies):
        self.chance, self.balances, self.newest_first, self.currencies = chance, balances, newest_first, currencies
        self.books, self.downloads, self.withheld = [], [], None
        self.today = date(2026, 1, 12)

    def _another_day(self):
        self.today += timedelta(1)
        for currency in self.currencies:
            for _ in range(self.chance.randint(2, 4)):
                before = next((line.balance for line in reversed(self.books) if line.currency == currency), 1_000_025)
                text, amount = self.chance.choice(TEXTS), self.chance.choice(AMOUNTS)
                self.books.append(Line(len(self.books), self.today, text, currency, amount, before + amount))

    def download(self, days_again=0):
        """Two new days, after some that were downloaded before."""
        first = self.today + timedelta(1 - days_again)
        self._another_day()
        self._another_day()
        return self._send([line for line in self.books if line.day >= first])

    def _send(self, lines):
        self.downloads.append(Download(len(self.downloads) + 1, lines, lines))
        return self.downloads[-1]

    def send_some(self):
        for _ in range(self.chance.randint(1, 3)):
            if self.downloads and self.chance.random() < 0.25:
                self._send(self.chance.choice(self.downloads).lines)
            else:
                self.download(self.chance.randint(0, 3))

    def go_wrong(self, fault):
        """Send a download with that fault, or with one that this bank's files could show."""
        if fault == "late" and not self.withheld:
            self.withheld = self.download()
            after = self.download()
            # Each currency's lines could cancel, and then no balance shows that they are missing.
            moved = any(total for _, total, _ in totals(self.withheld.lines).values())
            after.fault = "gap" if moved and self.balances != "none" else None
            after.follows_a_pause = self.balances == "none"
            return
        wrong = self.download(days_again=1)
        first, *rest = wrong.lines
        wrong.fault = fault if self.balances != "none" and fault != "late" else "reworded"
        if wrong.fault == "reworded":
            wrong.written = [replace(first, text="Reworded"), *rest]
        elif wrong.fault == "lost line":
            lost = next(line for line in rest if line.day > first.day)
            wrong.written = [line for line in wrong.lines if line is not lost]
        else:
            wrong.written = [replace(line, balance=line.balance + 7) for line in wrong.lines]

    def delivered(self):
        return [download for download in self.downloads if download is not self.withheld]

    def truth(self):
        return totals({line for download in self.delivered() for line in download.lines})

    def file(self, download):
        def figure(minor, currency):
            return Decimal(minor).scaleb(-PLACES[currency])

        last_of_day = {(line.day, line.currency): line for line in download.written}.values()
        stated = {"running": download.written, "day ends": last_of_day}.get(self.balances, [])
        rows = [
            [line.day, line.text, line.currency, figure(line.amount, line.currency), line in stated and line.balance]
            for line in download.written
        ]
        rows = [[*row[:4], "" if row[4] is False else figure(row[4], row[2])] for row in rows]
        return [["date", "details", "currency", "amount", "balance"], *(reversed(rows) if self.newest_first else rows)]

    def control(self, download):
        """Each currency's opening and closing balance."""
        rows = [["currency", "opening", "closing"]]
        for currency in self.currencies:
            own = [line for line in download.written if line.currency == currency]
            ends = (own[0].balance - own[0].amount, own[-1].balance)
            rows.append([currency, *(Decimal(end).scaleb(-PLACES[currency]) for end in ends)])
        return rows


def totals(lines):
    """Each currency's count, sum and debits."""
    counts, sums, debits = Counter(), Counter(), Counter()
    for line in lines:
        counts[line.currency] += 1
        sums[line.currency] += line.amount
        debits[line.currency] += min(line.amount, 0)
    return {currency: (counts[currency], sums[currency], debits[currency]) for currency in counts}
