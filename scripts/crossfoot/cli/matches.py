import click

from crossfoot.books import Books
from crossfoot.cli import output
from crossfoot.cli.options import by_option, with_books, with_books_and_no_long_target
from crossfoot.evidence.matches.records import MATCH_STATUSES, Match
from crossfoot.ledger.matches import MatchDecision

SHOWN = 100
DONE = {"add": "made", "confirm": "confirmed", "reject": "rejected", "undo": "undone"}
note_option = click.option("--reason", help="Why, for the record. A match with a difference needs one.")


class WithListsOfKeys(click.Command):
    """click gives an option one value, so `--source a b` is passed on as `--source a --source b`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread: list[str] = []
        for argument in args:
            if spread[-2:-1] in (["--source"], ["--target"]) and not argument.startswith("-"):
                spread.append(spread[-2])
            spread.append(argument)
        return super().parse_args(ctx, spread)


@click.group()
def matches() -> None:
    """List matches, make them by hand, and decide on suggestions."""


@matches.command("list")
@click.argument("model")
@click.option("--status", multiple=True, type=click.Choice(MATCH_STATUSES), help="Default: all.")
@click.option("--pass", "made_by", help="Only those of this pass.")
@click.option("--amount-alone", is_flag=True, help="Only automatic matches that no reference or name supports.")
@click.option("--limit", type=click.IntRange(1), help=f"At most this many. Default: {SHOWN}, or all with --json.")
@with_books
def list_matches(
    books: Books,
    model: str,
    status: tuple[str, ...],
    made_by: str | None,
    amount_alone: bool,
    limit: int | None,
    as_json: bool,
) -> None:
    """Show MODEL's suggestions, open items and matches, each with its reason."""
    limit = limit or (None if as_json else SHOWN)
    found = books.matches(
        model, status=status or MATCH_STATUSES, made_by=made_by, on_amount_alone=amount_alone, limit=limit
    )
    if as_json:
        output.emit(found)
        return
    for each in found:
        _show(each, books)
    if len(found) == limit:
        output.say(f"These are the first {limit:,}; narrow them, or raise --limit.")
    elif not found:
        output.say("There are none.")


def _show(match: Match, books: Books) -> None:
    facts = [
        " ".join(filter(None, [match.status.capitalize(), match.match_id])),
        match.pass_ and f"pass {match.pass_}",
        match.rank and match.rank > 1 and f"rank {match.rank}",
        output.printable(match.group),
        match.match_id and match.difference_minor and f"{books.money(match.difference_minor, match.currency)} apart",
        not match.is_published and "not yet published",
    ]
    output.say(", ".join(str(each) for each in facts if each), "cyan")
    for item in match.items:
        age = f" ({output.counted(item.age_days, 'day')} old)" if item.age_days and match.status != "matched" else ""
        amount = books.money(item.amount_minor, match.currency)
        output.say(f"  {item.side} {item.key}  {item.day}  {amount}  {' '.join(item.narrative.split())}{age}")
    output.say(f"  {match.reason}")


def _tell(decision: MatchDecision, books: Books, as_json: bool) -> None:
    if as_json:
        output.emit(decision)
        return
    difference = books.money(decision.difference_minor, decision.currency)
    kept = f", with a difference of {difference}" if decision.makes_a_match and decision.difference_minor else ""
    output.say(
        f"Match {decision.match_id} {DONE[decision.action]} by {decision.person}{kept}. The next run publishes it."
    )


@matches.command(cls=WithListsOfKeys)
@click.argument("model")
@click.option("--source", "source_keys", multiple=True, metavar="KEY...", help="Items of the source.")
@click.option("--target", "target_keys", multiple=True, metavar="KEY...", help="Items of the target.")
@by_option
@note_option
@with_books_and_no_long_target
def add(
    books: Books,
    model: str,
    source_keys: tuple[str, ...],
    target_keys: tuple[str, ...],
    person: str,
    reason: str | None,
    as_json: bool,
) -> None:
    """Match these items of MODEL by hand. Here the profile's target is given with -t."""
    _tell(books.add_match(model, source=source_keys, target=target_keys, by=person, reason=reason), books, as_json)


def _decision(name: str, help: str) -> None:
    @matches.command(name, help=help)
    @click.argument("model")
    @click.argument("match")
    @by_option
    @note_option
    @with_books
    def decide(books: Books, model: str, match: str, person: str, reason: str | None, as_json: bool) -> None:
        method = {"confirm": books.confirm_match, "reject": books.reject_match, "undo": books.undo_match}[name]
        _tell(method(model, match, by=person, reason=reason), books, as_json)


_decision("confirm", "Make a suggestion a match.")
_decision("reject", "Turn a suggestion down. It is not offered again.")
_decision("undo", "Take a match apart. Only a person can make it again.")
