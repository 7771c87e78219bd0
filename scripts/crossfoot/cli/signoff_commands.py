from decimal import Decimal
from pathlib import Path

import click

from crossfoot.base.record_wording import RecordWording
from crossfoot.books import Books
from crossfoot.cli import output
from crossfoot.cli.options import Command, by_option, reason_option, with_books
from crossfoot.evidence.positions.signed_periods import (
    NOT_DECLARED,
    ChangedRecords,
    PositionFigure,
    Restatement,
    Signoff,
)
from crossfoot.intake.feed_receipt import first_few
from crossfoot.ledger.signoffs import RestatedRecord
from crossfoot.report.wording import how_known


def _group(figure: PositionFigure) -> dict[str, object]:
    """Left blank, the rows that have no campus would read as the total of all campuses."""
    return {name: "(empty)" if value in (None, "") else value for name, value in figure.group.items()}


def _figure(books: Books, figure: PositionFigure, value: Decimal | None) -> str:
    return books.money(value, figure.currency if figure.is_money else None)


def _measure(figure: PositionFigure, currencies: set[str | None]) -> str:
    """A count has no sign to show which of several currencies' rows it is of."""
    is_in_doubt = figure.currency and not figure.is_money and len(currencies) > 1
    return f"{figure.measure} ({figure.currency})" if is_in_doubt else figure.measure


def _show_signoff(signoff: Signoff, books: Books) -> None:
    status = signoff.status.replace("_", " ")
    output.say(f"Sign-off of {signoff.domain} {signoff.period} ({status}), receipt {signoff.signoff}", "cyan")
    output.say(
        f"Signed by {signoff.person} ({how_known(vars(signoff))}) at {output.printable(signoff.signed_at)}, on "
        f"run {signoff.run_id}"
    )
    if signoff.prepared_by:
        output.say(f"Prepared by {signoff.prepared_by}")
    if signoff.reason:
        output.say(f"Reason: {signoff.reason}" + "".join(f"\n  Missing: {gap}" for gap in signoff.missing))
    if signoff.rules:
        output.say(f"Rules: {', '.join(rule['rule'] for rule in signoff.rules)}")
    for rule in (each for each in signoff.rules or [] if each.get("changed_models")):
        output.say(f"  Changed since {rule['rule']} was agreed: {first_few(rule['changed_models'])}", "yellow")
    for source in signoff.sources or []:
        reach = f"as of {source['through']}" if source["through"] else "with no date of its own"
        facts = [source["delivery"], reach, "held" if source["held"] else None]
        output.say(f"  {source['source']}: {', '.join(filter(None, facts))}")
        for waiver in source.get("waivers", []):
            output.say(f"    {waiver}")
    for item in signoff.carried or []:
        worth = books.money(item["amount_minor"], item["currency"])
        output.say(f"  Still carried by {item['rule']}: {item['records']:,} of {item['event_date']} {worth}".rstrip())
    for item in signoff.crossings or []:
        days = f"{item['source_day']} and {item['target_day']}"
        worth = books.money(item["amount_minor"], item["currency"])
        output.say(f"  Dated {days} by the two sides of {item['rule']}: {item['records']:,} {worth}".rstrip())
    currencies = {each.currency for each in signoff.totals}
    rows = [
        [each.model, _group(each), _measure(each, currencies), _figure(books, each, each.value)]
        for each in signoff.totals
    ]
    output.table(["position", "group", "measure", "signed"], rows, {"signed"})
    for exception in signoff.exceptions[:100]:
        why = f" by {exception.person}: {exception.reason}" if exception.status == "accepted" else ""
        value = books.money(exception.delta_minor or None, exception.currency)
        record = ", ".join(
            f"{name}={'(empty)' if part is None else part}" for name, part in (exception.subject or {}).items()
        )
        output.say(f"  Exception {exception.key} of {exception.rule} ({record}) {value} {exception.status}{why}")
    if len(signoff.exceptions) > 100:
        output.say(f"  ... {len(signoff.exceptions):,} in all; --json has every one")
    if signoff.exceptions_since:
        output.say(f"Exceptions raised or changed since: {first_few(signoff.exceptions_since)}", "yellow")


def on_a_period(command: Command) -> Command:
    options = (
        click.argument("domain"),
        click.argument("period"),
        by_option,
        click.option("--run", "run_id", required=True, help="The run whose report this person read."),
        click.option("--reason", help="Why, although a part of it is missing, held, stale or not compared."),
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@on_a_period
@with_books
def prepare(
    books: Books, domain: str, period: str, person: str, run_id: str, reason: str | None, as_json: bool
) -> None:
    """Hand DOMAIN's day or month to its signer, as that run showed it. PERSON needs a role with may_prepare."""
    prepared = books.prepare(domain, period, by=person, run=run_id, reason=reason)
    if as_json:
        output.emit(prepared)
    else:
        output.say(f"{domain} {prepared.period} is prepared by {prepared.person}. Only someone else can sign it.")


@click.command("send-back")
@click.argument("domain")
@click.argument("period")
@by_option
@reason_option
@with_books
def send_back(books: Books, domain: str, period: str, person: str, reason: str, as_json: bool) -> None:
    """Return a prepared period to its preparers, with a question. PERSON needs a role with may_sign."""
    sent = books.send_back(domain, period, by=person, reason=reason)
    if as_json:
        output.emit(sent)
    else:
        output.say(f"{domain} {sent.period} is sent back, and must be prepared again.")


@click.command()
@on_a_period
@with_books
def signoff(
    books: Books, domain: str, period: str, person: str, run_id: str, reason: str | None, as_json: bool
) -> None:
    """Sign DOMAIN's position for a day (2026-09-14) or a month (2026-09), as that run showed it.

    PERSON needs a role with may_sign. Here the name is taken on trust, and the record says so.
    """
    signed = books.signoff(domain, period, by=person, run=run_id, reason=reason)
    if as_json:
        output.emit(signed)
        return
    if signed.already_signed:
        output.say(f"{person} has already signed just this, so nothing was added.")
    _show_signoff(signed, books)


@click.command()
@click.argument("domain", required=False)
@click.argument("period", required=False)
@with_books
def signoffs(books: Books, domain: str | None, period: str | None, as_json: bool) -> None:
    """Show who signed what, with the totals and exceptions as they stood."""
    found = books.signoffs(domain, period)
    if as_json:
        output.emit(found)
        return
    for each in found:
        _show_signoff(each, books)
        output.say()
    if not found:
        output.say("Nothing has been signed.")


@click.command("signed-rows")
@click.argument("number", type=int, metavar="SIGNOFF")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--model", help="Which position, if the domain has several.")
@with_books
def signed_rows(books: Books, number: int, file: Path, model: str | None, as_json: bool) -> None:
    """Export the rows behind a sign-off, as they stood, to a new .csv or .parquet FILE."""
    rows = books.export_signed_rows(number, file, model=model)
    if as_json:
        output.emit({"file": str(file), "rows": rows})
    else:
        output.say(f"Wrote {output.counted(rows, 'row')} to {file}.")


@click.command()
@click.argument("number", type=int, metavar="SIGNOFF")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@with_books
def evidence(books: Books, number: int, file: Path, as_json: bool) -> None:
    """Write all the evidence of a sign-off to a new .zip FILE, with a digest of each part."""
    names = books.export_evidence(number, file)
    if as_json:
        output.emit({"file": str(file), "names": names})
    else:
        output.say(f"Wrote {output.counted(len(names), 'file')} to {file}. Its index.html is the summary.")


@click.command()
@click.argument("domain", required=False)
@click.argument("period", required=False)
@with_books
def restatements(books: Books, domain: str | None, period: str | None, as_json: bool) -> None:
    """Show how signed periods have moved, and the records that moved them."""
    found = books.restatements(domain, period)
    if as_json:
        output.emit(found)
    else:
        _show_restatements(found, books.changed_records(domain, period), books)


def _show_records(records: list[RestatedRecord], of: Restatement | ChangedRecords, books: Books) -> None:
    (grain,) = (each.grain for each in books.signoffs(of.domain, of.period) if each.signoff == of.signoff)
    words = RecordWording(books.money, output.printable)

    def said(each: RestatedRecord) -> str:
        record = words.of_a_position(grain[each.model], each.record, each.record)
        if each.side == "signed":
            return f"  was: {record}" + (" (no longer in the period)" if each.differs is None else "")
        return f"  now: {record}" + (f" (changed: {', '.join(each.differs)})" if each.differs else " (added)")

    # One that has moved between groups comes under both.
    paired = sorted(
        records, key=lambda each: (-(each.size or 0), each.model, each.record_key or "", each.side != "signed")
    )
    for line in dict.fromkeys(map(said, paired)):
        output.say(line)
    output.say()


def _show_restatements(found: list[Restatement], changed: list[ChangedRecords], books: Books) -> None:
    for number in dict.fromkeys(row.signoff for row in found):
        own = [row for row in found if row.signoff == number]
        state = "since signed again" if own[0].signed_again else "not yet signed again"
        output.say(f"{own[0].domain} {own[0].period} has moved since receipt {number} ({state})", "cyan")
        has_several_models, currencies = len({row.model for row in own}) > 1, {row.currency for row in own}
        rows = [
            [
                _group(row),
                (f"{row.model}." if has_several_models else "") + _measure(row, currencies),
                _figure(books, row, row.signed),
                _figure(books, row, row.current) or NOT_DECLARED,
                _figure(books, row, row.delta),
                row.run_id,
            ]
            for row in own
        ]
        later = "when signed again" if own[0].signed_again else "current"
        output.table(["group", "measure", "signed", later, "delta", "run"], rows, {"signed", later, "delta"})
        _show_records([record for row in own for record in row.records], own[0], books)
    for period in changed:
        is_restated = any(row.signoff == period.signoff for row in found)
        totals = "groups with their signed totals" if is_restated else "its signed totals"
        has = f"had, when it was signed again after receipt {period.signoff}," if period.signed_again else "has"
        output.say(f"{period.domain} {period.period} {has} {totals}, but other records in {period.model}", "cyan")
        _show_records(period.records, period, books)
    if not found and not changed:
        output.say("No signed period has moved.")
