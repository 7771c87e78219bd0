"""Run many cases of the generic tests in one `dbt build` of a project that installs the package and has no Python.

A pytest test declares its tables and its rule with `@case`, and is handed the rule's verdict and rows.
To run on a server, set CROSSFOOT_RULES_OUTPUT to a profiles.yml output, as JSON.
"""

import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

REPOSITORY = Path(__file__).parents[1]
BUSINESS_DAY = {"timezone": "Asia/Kolkata", "cutoff": "23:45"}
NOW = "2026-09-15T09:00:00+05:30"
TYPES = {"instant": "timestamp with time zone", "decimal": "decimal(38, 2)", "double": "double precision"}
PRINT_ROWS = """
{% macro print_rows(results) %}
    {% for result in results if result.node.resource_type == 'test' and result.status in ('pass', 'fail') %}
        {% set stored = run_query('select * from ' ~ result.node.relation_name) %}
        {% set rows = [] %}
        {% for row in stored.rows %}
            {% set values = {} %}
            {% for name, value in row.items() %}
                {% set is_whole = value is number and value is not boolean and value % 1 == 0 %}
                {% set is_plain = value is none or value is boolean %}
                {% do values.update({name: value | int if is_whole else value if is_plain else value | string}) %}
            {% endfor %}
            {% do rows.append(values) %}
        {% endfor %}
        {% do print('ROWS ' ~ tojson([result.node.name, rows])) %}
    {% endfor %}
{% endmacro %}
"""

Row = dict[str, Any]


@dataclass(frozen=True)
class Case:
    rule: str
    target: str | Path
    source: str | Path | None
    arguments: dict[str, Any]
    config: dict[str, Any]

    def __call__(self, test: Callable[..., None]) -> Callable[..., None]:
        assert test.__name__ not in CASES
        CASES[test.__name__] = self
        return test


CASES: dict[str, Case] = {}


@dataclass(frozen=True)
class Result:
    status: str
    failures: int | None
    message: str
    rows: list[Row]

    def failed(self, *columns: str) -> list[tuple[Any, ...]]:
        """These columns of the rows that are exceptions, after checking that dbt counted just those."""
        assert self.status != "error", self.message
        rows = [row for row in self.rows if row.get("_failed", True)]
        assert (self.status, self.failures) == ("fail" if rows else "pass", len(rows))
        return pick(rows, columns)

    def of_kind(self, kind: str, *columns: str) -> list[tuple[Any, ...]]:
        assert self.status != "error", self.message
        return pick([row for row in self.rows if row["_kind"] == kind], columns)

    def unexplained(self) -> dict[tuple[Any, ...], int]:
        """What the bridge leaves over, by day, currency and measure."""
        assert self.of_kind("total")
        rest: Counter[tuple[Any, ...]] = Counter()
        for row in self.rows:
            for side, sign in (("source", -1), ("target", 1)):
                for measure in ("count", "amount"):
                    value = (row[f"_{side}_{measure}"] or 0) * sign
                    group = (row[f"_{side}_day"], row[f"_{side}_currency"], measure)
                    rest[group] += value if row["_kind"] == "total" else -value
        return {group: value for group, value in rest.items() if value}

    def refused(self, *words: str) -> bool:
        """Whether it is a compile error that names the YAML file and has all these words."""
        return self.status == "error" and all(word in self.message for word in ("models/rules.yml", *words))


def pick(rows: list[Row], columns: Sequence[str]) -> list[tuple[Any, ...]]:
    return sorted((tuple(row[name] for name in columns) for row in rows), key=str)


def table(columns: str, *rows: Sequence[object]) -> str:
    """A select of these rows, given columns such as `id varchar, amount_minor bigint`."""
    declared = [column.split() for column in columns.split(",")]
    casts = ", ".join(f'cast("{name}" as {TYPES.get(kind, kind)}) as "{name}"' for name, kind in declared)
    names = ", ".join(f'"{name}"' for name, _ in declared)
    values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows or [[None] * len(declared)])
    return f"select {casts} from (values {values}) as given ({names}) where {bool(rows)}"


def literal(value: object) -> str:
    return "null" if value is None else "'" + str(value).replace("'", "''") + "'"


def case(
    rule: str,
    *,
    target: str | Path,
    source: str | Path | None = None,
    config: dict[str, Any] | None = None,
    **arguments: Any,
) -> Case:
    """Apply `rule` to `target`, a select or a seed file, comparing it to `source`."""
    return Case(rule, target, source, arguments, config or {})


def dbt(project: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    # The session's zone is far from the business's, so that nothing passes by sharing it.
    zone = "America/Los_Angeles"
    return subprocess.run(
        [str(Path(sys.executable).with_name("dbt")), *arguments],
        cwd=project,
        env={**os.environ, "TZ": zone, "PGTZ": zone, "CROSSFOOT_CLOCK": NOW},
        capture_output=True,
        text=True,
        check=False,
    )


def write_project(project: Path, output: dict[str, Any] | None = None) -> None:
    output = output or json.loads(os.environ.get("CROSSFOOT_RULES_OUTPUT", '{"type": "duckdb", "path": "db.duckdb"}'))
    files = {
        "dbt_project.yml": {
            "name": "consumer",
            "profile": "consumer",
            "flags": {"send_anonymous_usage_stats": False},
            "data_tests": {"+store_failures": True},
            "on-run-end": "{{ print_rows(results) }}",
        },
        "profiles.yml": {"consumer": {"target": "test", "outputs": {"test": output}}},
        "packages.yml": {"packages": [{"local": str(REPOSITORY)}]},
    }
    for name, content in files.items():
        (project / name).write_text(yaml.safe_dump(content))
    for folder in ("macros", "models", "seeds", "dbt_packages"):
        (project / folder).mkdir()
    (project / "macros/print_rows.sql").write_text(PRINT_ROWS)
    # What `dbt deps` does with a local package, without its start-up time.
    (project / "dbt_packages/crossfoot").symlink_to(REPOSITORY)


def build(project: Path, names: Sequence[str]) -> dict[str, Result]:
    write_project(project)
    relations: dict[str | Path, str] = {}

    def relation(content: str | Path) -> str:
        if content not in relations:
            name = relations[content] = f"table_{len(relations)}"
            if isinstance(content, Path):
                (project / f"seeds/{name}.csv").write_bytes(content.read_bytes())
            else:
                (project / f"models/{name}.sql").write_text(content)
        return relations[content]

    rules: dict[str | Path, list[Any]] = {}
    for number, name in enumerate(names):
        given = CASES[name]
        compare_to = {"compare_to": f"ref('{relation(given.source)}')"} if given.source else {}
        rule = {"name": f"rule_{number}", "arguments": {**compare_to, **given.arguments}, "config": given.config}
        rules.setdefault(given.target, []).append({f"crossfoot.{given.rule}": rule})
    properties: dict[str, list[Any]] = {"models": [], "seeds": []}
    for target, tests in rules.items():
        section = "seeds" if isinstance(target, Path) else "models"
        properties[section].append({"name": relation(target), "data_tests": tests})
    (project / "models/rules.yml").write_text(json.dumps(properties, indent=1))

    results = run_rules(project, "--vars", json.dumps({"crossfoot_business_day": BUSINESS_DAY}))
    return {name: results[f"rule_{number}"] for number, name in enumerate(names)}


def run_rules(project: Path, *arguments: str) -> dict[str, Result]:
    """Build a project that has the `print_rows` hook, and give each test's result by name."""
    run = dbt(project, "build", *arguments)
    assert (project / "target/run_results.json").exists(), run.stdout + run.stderr
    rows = dict(json.loads(line[5:]) for line in run.stdout.splitlines() if line.startswith("ROWS "))
    results = {}
    for result in json.loads((project / "target/run_results.json").read_text())["results"]:
        kind, _, name = result["unique_id"].split(".")[:3]
        if kind in ("test", "operation"):
            results[name] = Result(result["status"], result["failures"], result["message"] or "", rows.get(name, []))
        else:
            assert result["status"] == "success", run.stdout
    return results
