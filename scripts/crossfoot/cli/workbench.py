from typing import TYPE_CHECKING

import click

from crossfoot.base.failures import UsageError
from crossfoot.books import Books
from crossfoot.cli import output
from crossfoot.cli.options import with_books, with_books_kept_open
from crossfoot.declarations.workbench import DEFAULT_PORT
from crossfoot.sign_ins import INVITATION_HOURS

if TYPE_CHECKING:
    from crossfoot.workbench.server import Server

A_YEAR_AT_MOST = click.FloatRange(0, 24 * 366, min_open=True)
port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True, help="0 takes any that is free."
)


def server_class() -> "type[Server]":
    try:
        from crossfoot.workbench.server import Server
    except ModuleNotFoundError as error:
        raise UsageError(f"the workbench needs the `crossfoot[web]` extra ({error})") from None
    return Server


@click.command()
@port_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--proxy", metavar="ADDRESS", help="The reverse proxy whose X-Forwarded-For is believed.")
@click.option("--session-hours", type=A_YEAR_AT_MOST, help="Default: 12 with OpenID Connect, and 336 by invitation.")
@with_books_kept_open
def serve(books: Books, port: int, host: str, proxy: str | None, session_hours: float | None, as_json: bool) -> None:
    """Run the workbench, where people decide, match and sign in a browser, until it is stopped."""
    server = server_class()(books, host=host, port=port, proxy=proxy, session_hours=session_hours)
    if as_json:
        output.emit({"url": server.url, "port": server.port})
    else:
        output.say(f"The workbench is at {server.url}, and listens on {host} port {server.port}. Ctrl-C stops it.")
        output.say("`crossfoot invite PERSON` gives a link to sign in with.")
    server.run()


@click.command()
@click.argument("person")
@click.option("--hours", type=A_YEAR_AT_MOST, default=INVITATION_HOURS, show_default=True, help="How long it lasts.")
@with_books
def invite(books: Books, person: str, hours: float, as_json: bool) -> None:
    """Give a link that signs PERSON in to the workbench, once. Whoever has it can act as PERSON."""
    invitation = books.invite(person, hours=hours)
    if as_json:
        output.emit(invitation)
    else:
        output.say(f"This signs {person} in once, until {output.printable(invitation.expires)}:\n{invitation.url}")


@click.command("sign-out")
@click.argument("person")
@with_books
def sign_out(books: Books, person: str, as_json: bool) -> None:
    """End every session and invitation of PERSON."""
    ended = books.sign_out(person)
    if as_json:
        output.emit({"person": person, "sessions": ended})
    else:
        output.say(f"Ended {output.counted(ended, 'session')} of {person}, and any invitation.")
