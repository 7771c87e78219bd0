import click

from crossfoot.books import Books
from crossfoot.cli import output
from crossfoot.cli.options import with_books


@click.command()
@click.option("--history", is_flag=True, help="Every change to every rule, removed ones too.")
@with_books
def rules(books: Books, history: bool, as_json: bool) -> None:
    """List what each rule claims, whether it blocks, who owns it and who agreed that."""
    found = books.rule_history() if history else books.rules()
    if as_json:
        output.emit(found)
        return
    columns = {"domain": "domain", "gate": "gate", "owner": "owner", "agreed by": "agreed_by"}
    columns |= {"change": "change", "when": "changed_at"} if history else {}
    rows = [
        [
            f"{rule.rule} (was {former})" if (former := getattr(rule, "former_name", None)) else rule.rule,
            f"{rule.version} (changed under it)" if rule.unversioned else rule.version,
            *(getattr(rule, name) for name in columns.values()),
            rule.claim,
        ]
        for rule in found
    ]
    output.table(["rule", "version", *columns, "claim"], rows)
