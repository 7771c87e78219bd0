import click

from crossfoot.base.failures import EXIT_CODES
from crossfoot.books import Books
from crossfoot.cli import output
from crossfoot.cli.options import with_books

QUESTIONS = {
    "deliveries": "Reading the deliveries again would write nothing",
    "readback": "The published figures read back from the replica",
    "stored": "The replica, the signed rows and the kept state are as they were stored",
    "ledger": "The ledger is intact",
}
ANSWERS = {True: ("yes", "green"), False: ("NO ", "red"), None: ("?  ", "yellow")}


@click.command()
@click.option("--head", metavar="HASH", help="A ledger head from an old report, which must still be in the chain.")
@with_books
def verify(books: Books, head: str | None, as_json: bool) -> int:
    """Check the deliveries against the replica, the release against both, each stored file, and the ledger's chain.

    It changes nothing. Exits 4 if any answer is no. A question that could not be asked in full gets `?`.
    """
    result = books.verify(head=head)
    if as_json:
        output.emit(result)
    else:
        for name, claim in QUESTIONS.items():
            found = getattr(result, name)
            answer, colour = ANSWERS[found.ok]
            output.say(f"{answer}  {claim}", colour)
            for problem in found.problems:
                output.say(f"     {problem}")
        if archived := result.deliveries.not_reread:
            output.say(
                f"{output.counted(len(archived), 'delivery', 'deliveries')} could not be read again, being archived or "
                f"lost: {', '.join(archived[:5])}{', ...' if len(archived) > 5 else ''}"
            )
        if result.ledger.ok is False:
            output.say("Until the ledger is whole, no other answer can be yes.")
        elif result.readback.ok is None:
            output.say("No figure could be read back, since no published model is tied to a dataset.")
        if unnamed := result.stored.not_named:
            output.say(f"{output.counted(len(unnamed), 'stored file')} of 0.1.0 will have a digest after the next run.")
        for what in result.stored.given_up:
            output.say(f"An erasure has recorded this as lost for good: {what}.")
        output.say(f"Ledger head: entry {result.ledger.entries}, {result.ledger.head}")
    return 0 if result.ok else EXIT_CODES["pipeline"]


@click.command()
@click.argument("run")
@with_books
def replay(books: Books, run: str, as_json: bool) -> int:
    """Rebuild RUN in scratch space from its deliveries, reference data and clock, with today's code.

    It changes nothing. Exits 1 if the results differ, and says whether data or code does.
    """
    result = books.replay(run)
    if as_json:
        output.emit(result)
        return int(not result.identical)
    output.say(
        f"{'IDENTICAL' if result.identical else 'DIFFERENT'}  replay of run {run}",
        "green" if result.identical else "red",
    )
    for difference in result.differences:
        output.say(f"  {difference.what}: was {difference.then or 'absent'}, is {difference.now or 'absent'}")
    for kind, changed in (("data", result.data_differs), ("code", result.code_differs)):
        output.say(f"The {kind} differs: {', '.join(changed)}" if changed else f"The {kind} is the same.")
    if not (result.identical or result.data_differs or result.code_differs):
        output.say(
            "Look for a model that reads the real clock, not crossfoot.now(), or whose result is not fixed by its "
            "input."
        )
    return int(not result.identical)
