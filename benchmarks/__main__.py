import os
import platform
import tempfile
from importlib.metadata import version
from pathlib import Path

import click

from benchmarks import age, bank_matching, matching, publishing, sources, workbench

CASES = {
    case.__name__: case
    for case in (
        publishing.samples,
        publishing.first_delivery,
        publishing.one_day,
        publishing.backlog,
        publishing.open_exceptions,
        matching.records,
        bank_matching.bank_speed,
        bank_matching.equal_amounts,
        bank_matching.bank_quality,
        sources.bank_file,
        sources.crowded_inbox,
        sources.captured_table,
        workbench.many_people,
        age.five_years,
        age.bad_day,
        publishing.file_forms,
        publishing.long_history,
    )
}
# It needs 40 GB of disk.
USUAL = [name for name in CASES if name != "long_history"]


@click.command()
@click.argument("cases", nargs=-1, type=click.Choice(list(CASES)))
@click.option("--rows", default=10_000_000, type=click.IntRange(100_000), show_default=True, help="The largest size.")
@click.option("--rounds", default=3, type=click.IntRange(1), show_default=True, help="Runs of each contender.")
def main(cases: tuple[str, ...], rows: int, rounds: int) -> None:
    """Run CASES, or all but long_history, and print medians, peak memory and ratios as a Markdown table."""
    versions = ", ".join(f"{name} {version(name)}" for name in ("dbt-core", "duckdb"))
    click.echo(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {versions}\n")
    click.echo("| Work | Time, peak memory | Against | Time, peak memory | Ratio |\n|---|---|---|---|---|")
    for name in cases or USUAL:
        with tempfile.TemporaryDirectory(prefix="crossfoot-bench-") as folder:
            for work, ours, against, theirs in CASES[name](Path(folder, name), rows, rounds):
                click.echo(f"| {work} | {ours} | {against} | {theirs} | {ours.seconds / theirs.seconds:.2f} |")


main()
