import click

from crossfoot.cli import output
from crossfoot.cli.options import with_project
from crossfoot.ledger.ledger import for_reading
from crossfoot.project.project import Project


@click.command()
@click.option("--history", is_flag=True, help="Every change to every rule, removed ones too.")
@with_project
def rules(project: Project, history: bool, as_json: bool) -> None:
    """List what each rule claims, whether it blocks, who owns it and who agreed that."""
    with for_reading(project) as ledger:
        changes = "select * exclude (entry, line) rename (recorded_at as changed_at) from rule_changes order by entry"
        found = ledger.rows(changes if history else "from rules order by domain, rule")
    if as_json:
        output.emit(found)
        return
    output.table(
        ["rule", "version", "domain", "gate", "owner", "agreed by", *["change", "when"] * history, "claim"],
        [
            [
                rule["rule"],
                f"{rule['version']}" + " (changed under it)" * rule["unversioned"],
                *(
                    rule[name]
                    for name in ("domain", "gate", "owner", "agreed_by", *("change", "changed_at") * history, "claim")
                ),
            ]
            for rule in found
        ],
    )
