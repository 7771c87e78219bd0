"""Did every expected node run, and did every hard gate pass? dbt's exit code answers neither."""

import re
from collections.abc import Iterator

from crossfoot.base.failures import Failure
from crossfoot.dbt_bridge.catalogue import GATES, Catalogue
from crossfoot.dbt_bridge.results import BuildResults
from crossfoot.evidence.exceptions.node_code import macros_of
from crossfoot.store.connection import Connection

RAN = ("success", "pass", "warn", "fail", "no-op")
OWN_MACROS = ("macro.crossfoot.", "macro.dbt.", "macro.dbt_duckdb.", "macro.dbt_postgres.", "macro.dbt_trino.")
RUNS_A_QUERY = re.compile(r"\b(?:run_query|load_result)\s*\(")
QUOTES_ROWS = "its SQL is written from rows that may be `personal`, so the error is not shown; `dbt build` shows it"


def broken(connection: Connection, what: str, message: object, error: BaseException | None) -> Failure:
    code = "ENGINE_ERROR" if connection.is_outage(error) else "BUILD_INCOMPLETE"
    return Failure(code, f"{what}: {' '.join(str(message).split())}")


def incomplete(
    connection: Connection, catalogue: Catalogue, results: BuildResults, explained: set[str]
) -> Iterator[Failure]:
    """`explained` are nodes whose errors another failure already accounts for."""
    if results.stopped_by is not None:
        yield broken(connection, "dbt stopped before it finished", results.stopped_by, results.stopped_by)
        return
    expected = [node for node in catalogue.of_type("model", "seed", "snapshot", "test") if not node.is_ephemeral_model]
    expected += catalogue.manifest.functions.values()
    expected += [test for test in catalogue.manifest.unit_tests.values() if test.config.enabled]
    for node, result in results.nodes.items():
        is_broken = result.status not in (*RAN, "skipped") or (node.startswith("unit_test.") and result.failures)
        if is_broken and node not in explained:
            message = QUOTES_ROWS if _is_written_from_personal_rows(catalogue, node) else result.message
            yield broken(connection, f"{result.kind} {result.name} did not complete", message, result.error)
    # A node skipped after a failure is that failure's doing.
    excusable = ("skipped",) if any(result.status in ("fail", "error") for result in results.nodes.values()) else ()
    missing = [n.name for n in expected if results.status(n.unique_id) in {None, "skipped"} - set(excusable)]
    if missing:
        yield Failure(
            "BUILD_INCOMPLETE",
            f"{len(missing)} of {len(expected)} nodes did not run: {', '.join(missing[:10])}. Look for a default "
            "selector in selectors.yml, or DBT_RESOURCE_TYPES or DBT_EXCLUDE_RESOURCE_TYPES in the environment",
        )
    yield from _absent_tests(catalogue)


def _is_written_from_personal_rows(catalogue: Catalogue, unique_id: str) -> bool:
    """A pivot in Jinja puts values into the query's text, which even a syntax error quotes."""
    if unique_id not in catalogue.nodes or catalogue.ancestors(unique_id).isdisjoint(catalogue.personal):
        return False
    node = catalogue.nodes[unique_id]
    macros = (sql for name, sql in macros_of(catalogue, node).items() if not name.startswith(OWN_MACROS))
    return any(map(RUNS_A_QUERY.search, (node.raw_code, *macros)))


def _absent_tests(catalogue: Catalogue) -> Iterator[Failure]:
    if not catalogue.rules:
        yield Failure("BUILD_INCOMPLETE", "the project has no feed and no test, so nothing vouches for a release")
    for gate in GATES:
        if catalogue.feeds and gate not in catalogue.nodes:
            yield Failure("BUILD_INCOMPLETE", f"{gate} is disabled, and a project with feeds needs it")
    switched_off = [node for nodes in catalogue.manifest.disabled.values() for node in nodes]
    names = {getattr(node, "source_name", "") + node.name for node in switched_off}
    # dbt drops a test whose ref it cannot resolve, with only a warning.
    for test in catalogue.manifest.nodes.values():
        if test.resource_type == "test" and not test.config.enabled:
            reads = {ref.name for ref in test.refs} | {"".join(source) for source in test.sources}
            tested = (getattr(test, "file_key_name", None) or "").partition(".")[2]
            if tested not in names and not reads - {"crossfoot_delivery_findings"} <= names:
                yield Failure(
                    "BUILD_INCOMPLETE",
                    f"test {test.name} ({test.original_file_path}) was dropped, because it reads something that does "
                    f"not exist or is disabled among: {', '.join(sorted(reads))}",
                )
