import click

from crossfoot.cli import output
from crossfoot.cli.options import with_project
from crossfoot.failures import EXIT_CODES
from crossfoot.ledger.ledger import for_reading
from crossfoot.project.project import Project

QUESTIONS = {
    "deliveries": "Reading the deliveries again would write nothing",
    "readback": "The published figures read back from the replica",
    "stored": "The replica, the signed rows and the kept state are as they were stored",
    "ledger": "The ledger is intact",
}
ANSWERS = {True: ("yes", "green"), False: ("NO ", "red"), None: ("?  ", "yellow")}


@click.command()
@click.option("--head", metavar="HASH", help="A ledger head from an old report, which must still be in the chain.")
@with_project
def verify(project: Project, head: str | None, as_json: bool) -> int:
    """Check the deliveries against the replica, the release against both, each stored file, and the ledger's chain.

    It changes nothing. Exits 4 if any answer is no. A question that could not be asked in full gets `?`.
    """
    from crossfoot.project.dbt import Dbt
    from crossfoot.runs.verify import verify

    with for_reading(project, may_have_gaps=True) as ledger, output.progress() as progress:
        result = verify(ledger, Dbt(project, ledger.engine.scratch / "dbt").catalogue, head, progress)
    if as_json:
        output.emit(result)
    else:
        for name, claim in QUESTIONS.items():
            answer, colour = ANSWERS[result[name]["ok"]]
            output.say(f"{answer}  {claim}", colour)
            for problem in result[name]["problems"]:
                output.say(f"     {problem}")
        if archived := result["deliveries"]["not_reread"]:
            output.say(
                f"{output.counted(len(archived), 'delivery', 'deliveries')} could not be read again, being archived or "
                f"lost: {', '.join(archived[:5])}{', ...' * (len(archived) > 5)}"
            )
        if unnamed := result["stored"]["not_named"]:
            output.say(f"{output.counted(len(unnamed), 'stored file')} of 0.1.0 will have a digest after the next run.")
        output.say(f"Ledger head: entry {result['ledger']['entries']}, {result['ledger']['head']}")
    return 0 if result["ok"] else EXIT_CODES["pipeline"]


@click.command()
@click.argument("run")
@with_project
def replay(project: Project, run: str, as_json: bool) -> int:
    """Rebuild RUN in scratch space from its deliveries, reference data and clock, with today's code.

    It changes nothing. Exits 1 if the results differ, and says whether data or code does.
    """
    from crossfoot.project.dbt import Dbt
    from crossfoot.runs.replay import replay

    with for_reading(project) as ledger, output.progress() as progress:
        result = replay(ledger, Dbt(project, ledger.engine.scratch / "dbt"), run, progress)
    if as_json:
        output.emit(result)
        return int(not result["identical"])
    output.say(
        f"{'IDENTICAL' if result['identical'] else 'DIFFERENT'}  replay of run {run}",
        "green" if result["identical"] else "red",
    )
    for difference in result["differences"]:
        output.say(f"  {difference['what']}: was {difference['then'] or 'absent'}, is {difference['now'] or 'absent'}")
    for kind in ("data", "code"):
        changed = result[f"{kind}_differs"]
        output.say(f"The {kind} differs: {', '.join(changed)}" if changed else f"The {kind} is the same.")
    if not (result["identical"] or result["data_differs"] or result["code_differs"]):
        output.say(
            "Look for a model that reads the real clock, not crossfoot.now(), or whose result is not fixed by its "
            "input."
        )
    return int(not result["identical"])
