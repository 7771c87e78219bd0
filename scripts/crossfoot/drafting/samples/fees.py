"""The school fees sample: a payment gateway, a bank statement and a fee ledger, all made up.

On the first day the gateway takes 412 payments, two of them after the 23:45 cut-off. The ledger's extract also holds
one cash receipt, and at first loses two receipts with a page.
"""

import random
import shutil
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from pathlib import Path

from crossfoot.drafting.samples.deliveries import write_delivery

STAGES = ("lost_page", "redelivered", "late_record")
FIRST_DAY, NEXT_DAY = date(2026, 9, 14), date(2026, 9, 15)
CUTOFF = time(23, 45)
CAMPUSES = ("east", "north", "south", "west")
FEE_HEADS = ("tuition", "transport", "examination", "library")
CLOSED_FEE_HEAD = "transport_2025"
RUPEE = 100
OPENING_BALANCE = 2_500_000 * RUPEE

Row = dict[str, object]


@dataclass(frozen=True)
class Entry:
    """A payment, refund or cash receipt, as it really happened."""

    number: str
    at: datetime
    campus: str
    fee_head: str
    method: str
    paise: int
    kind: str = "payment"
    on_lost_page: bool = False

    @property
    def gateway_id(self) -> str | None:
        return None if self.method == "cash" else f"{'pay' if self.kind == 'payment' else 'rfnd'}_{self.number}"

    @property
    def fee(self) -> int:
        return self.paise * 9 // 1000 if self.kind == "payment" and self.method != "upi" else 0

    @property
    def tax(self) -> int:
        return self.fee * 18 // 100

    @property
    def net(self) -> int:
        return self.paise - self.fee - self.tax if self.kind == "payment" else -self.paise

    @property
    def settled_at(self) -> datetime:
        """The gateway pays out at 13:00 and 17:00, and the rest at 09:00 the next morning."""
        hours = 13 if self.at.hour < 11 else 17 if self.at.hour < 15 else 33
        return datetime.combine(self.at.date(), time()) + timedelta(hours=hours)

    @property
    def business_date(self) -> date:
        return self.at.date() + timedelta(days=self.at.time() >= CUTOFF)


def write(deliveries: Path, stage: str) -> None:
    """Bring the three feeds' folders under `deliveries` to one of `STAGES`."""
    if stage not in STAGES:
        raise ValueError(f"`{stage}` is not a stage of the fees sample; the stages are {', '.join(STAGES)}")
    entries = _first_day() + _next_day()
    for feed in ("gateway", "bank", "fee_ledger"):
        shutil.rmtree(deliveries / feed / str(NEXT_DAY), ignore_errors=True)
    for sequence, day in enumerate([FIRST_DAY, NEXT_DAY] if stage == "late_record" else [FIRST_DAY], 1):
        overnight = f"{day + timedelta(days=1)}T00:30:00+05:30"
        ledger = [entry for entry in entries if entry.business_date == day]
        if stage == "lost_page":
            ledger = [entry for entry in ledger if not entry.on_lost_page]
        if day == NEXT_DAY:
            # Cash that was taken on the first day and entered only on the next.
            ledger.append(Entry("2609149002", _at(FIRST_DAY, 15, 20), "west", "tuition", "cash", 7_500 * RUPEE))
        write_delivery(deliveries / "gateway" / str(day), _gateway(entries, day), overnight, sequence)
        write_delivery(deliveries / "bank" / str(day), _bank(entries, day), overnight, sequence)
        write_delivery(deliveries / "fee_ledger" / str(day), _ledger(ledger), f"{day}T{CUTOFF}+05:30", sequence)


def _at(day: date, hour: int, minute: int) -> datetime:
    return datetime.combine(day, time(hour, minute))


def _payments(day: date, count: int, rupees: int) -> list[Entry]:
    """Payments before the cut-off, in steps of 500 rupees, that add up to `rupees`."""
    chance = random.Random(day.toordinal())
    steps = [1] * count
    for _ in range(rupees // 500 - count):
        steps[chance.randrange(count)] += 1
    seconds = sorted(chance.randrange(6 * 3600, 23 * 3600) for _ in range(count))
    return [
        Entry(
            number=f"{day:%y%m%d}{number:04}",
            at=_at(day, 0, 0) + timedelta(seconds=second),
            campus=chance.choice(CAMPUSES),
            fee_head=chance.choice(FEE_HEADS),
            method=chance.choice(("upi", "upi", "card", "netbanking")),
            paise=step * 500 * RUPEE,
        )
        for number, (step, second) in enumerate(zip(steps, seconds, strict=True), 1)
    ]


def _first_day() -> list[Entry]:
    day = FIRST_DAY
    ordinary = _payments(day, 408, 1_930_000)
    for index in (57, 190, 333):
        ordinary[index] = replace(ordinary[index], campus="south", fee_head=CLOSED_FEE_HEAD)
    return [
        *ordinary,
        Entry("2609140409", _at(day, 23, 12), "north", "tuition", "card", 6_000 * RUPEE, on_lost_page=True),
        Entry("2609140410", _at(day, 23, 31), "north", "transport", "upi", 2_500 * RUPEE, on_lost_page=True),
        Entry("2609140411", _at(day, 23, 51), "east", "tuition", "upi", 4_500 * RUPEE),
        Entry("2609140412", _at(day, 23, 58), "west", "examination", "card", 3_000 * RUPEE),
        Entry("2609149001", _at(day, 10, 5), "east", "tuition", "cash", 3_500 * RUPEE),
        Entry("2609148001", _at(day, 12, 40), "west", "library", "upi", 1_500 * RUPEE, kind="refund"),
    ]


def _next_day() -> list[Entry]:
    refund = Entry("2609158001", _at(NEXT_DAY, 9, 15), "north", "transport", "card", 2_000 * RUPEE, kind="refund")
    return [*_payments(NEXT_DAY, 160, 744_000), refund]


def _rupees(paise: int) -> str:
    whole, fraction = divmod(abs(paise), RUPEE)
    return f"{'-' if paise < 0 else ''}{whole}.{fraction:02}"


def _batches(entries: list[Entry]) -> dict[datetime, list[Entry]]:
    batches = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.at):
        if entry.gateway_id:
            batches[entry.settled_at].append(entry)
    return batches


def _gateway(entries: list[Entry], day: date) -> dict[str, list[Row]]:
    transactions: list[Row] = []
    summary: list[Row] = []
    for settled_at, batch in _batches([entry for entry in entries if entry.at.date() == day]).items():
        settlement = f"setl_{settled_at:%y%m%d%H}"
        transactions += [
            {
                "transaction_entity": entry.kind,
                "entity_id": entry.gateway_id,
                "amount": _rupees(entry.paise),
                "currency": "INR",
                "fee (exclusive tax)": _rupees(entry.fee),
                "tax": _rupees(entry.tax),
                "entity_created_at": f"{entry.at:%d/%m/%Y %H:%M:%S}",
                "payment_notes": entry.campus,
                "settlement_id": settlement,
                "settled_at": f"{settled_at:%d/%m/%Y %H:%M:%S}",
                "settlement_utr": f"UTR{settled_at:%Y%m%d%H}",
            }
            for entry in batch
        ]
        summary.append(
            {
                "settlement_id": settlement,
                "currency": "INR",
                "transactions": len(batch),
                "amount": _rupees(sum(entry.paise for entry in batch)),
            }
        )
    return {"transactions": transactions, "settlement_summary": summary}


def _bank(entries: list[Entry], day: date) -> dict[str, list[Row]]:
    # The bank drops the reference of the 17:00 payout, which leaves only its amount and date to match by.
    movements = [
        (at.date(), "gateway", None if at.hour == 17 else f"UTR{at:%Y%m%d%H}", sum(entry.net for entry in batch))
        for at, batch in _batches(entries).items()
    ]
    movements += [(FIRST_DAY, "cash", None, 3_500 * RUPEE), (FIRST_DAY, "charge", None, -236 * RUPEE)]
    todays = [(category, reference, paise) for on, category, reference, paise in movements if on == day]
    opening = OPENING_BALANCE + sum(paise for on, _, _, paise in movements if on < day)
    moved = sum(paise for _, _, paise in todays)
    return {
        "statement_lines": [
            {
                "line_id": f"{day:%Y%m%d}-{number}",
                "value_date": day,
                "category": category,
                "reference": reference,
                "amount": _rupees(paise),
            }
            for number, (category, reference, paise) in enumerate(todays, 1)
        ],
        "balances": [{"value_date": day, "opening": _rupees(opening), "closing": _rupees(opening + moved)}],
        "statement_summary": [{"lines": len(todays), "amount": _rupees(moved)}],
    }


def _ledger(entries: list[Entry]) -> dict[str, list[Row]]:
    return {
        "entries": [
            {
                "entry_id": f"E{entry.number}",
                "kind": "receipt" if entry.kind == "payment" else entry.kind,
                "gateway_id": entry.gateway_id,
                "campus": entry.campus,
                "fee_head": entry.fee_head,
                "method": entry.method,
                "paid_at": entry.at,
                "amount": _rupees(entry.paise if entry.kind == "payment" else -entry.paise),
            }
            for entry in sorted(entries, key=lambda entry: entry.at)
        ]
    }
