"""A draft becomes files in the project. Nothing that exists is replaced."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from crossfoot.base.failures import UsageError
from crossfoot.base.sql import render
from crossfoot.dbt_bridge.project import Project, read_yaml
from crossfoot.drafting.drafts import Block, Draft

# PostgreSQL cuts a name at 63 characters, and dbt adds a suffix while it builds.
LONGEST_NAME = 50


def join_feed(project: Project, draft: Draft) -> bool:
    """Take the settings of the feed, where the project already has one of that name, and say whether it has."""
    is_known = False
    for path, source in _sources(project):
        if source.get("name") != draft.feed:
            continue
        where = path.relative_to(project.root)
        if any(table.get("name") == draft.name for table in source.get("tables") or []):
            raise UsageError(f"{where} already declares {draft.feed}.{draft.name}. Choose another --dataset or --feed")
        meta = {**(source.get("meta") or {}), **((source.get("config") or {}).get("meta") or {})}
        if not isinstance(meta.get("crossfoot_feed"), dict):
            raise UsageError(f"{where} has a source `{draft.feed}` that is not a feed. Choose another --feed")
        draft.feed_block, is_known = Block(meta["crossfoot_feed"]), True
    return is_known


def write(project: Project, draft: Draft) -> list[Path]:
    """Returns the files written, the declaration first."""
    files = planned(project, draft)
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as out:
            out.write(text.rstrip("\n") + "\n")
    return list(files)


def planned(project: Project, draft: Draft) -> dict[Path, str]:
    """The files to write. It is an error if one of them is there already."""
    folder = _model_folders(project)[0] / draft.feed
    staging = f"stg_{draft.feed}__{draft.name}"
    if draft.feed == draft.name or len(staging) > LONGEST_NAME:
        staging = f"stg_{draft.name}"
    context = {"draft": draft, "staging": staging, "flow": flow}
    files = {
        folder / f"_{draft.name}.yml": render("drafting/templates/declaration.yml.jinja", **context),
        folder / f"{staging}.sql": render("drafting/templates/current.sql.jinja", **context),
        folder / f"{draft.name}.sql": render("drafting/templates/published.sql.jinja", **context),
    }
    # dbt needs a model's name to be unique in the whole project, not only in its folder.
    nodes = [*_model_folders(project), *(project.root / name for name in project.settings.get("seed-paths", ["seeds"]))]
    namesakes = [
        path
        for root in nodes
        for path in root.rglob("*")
        if path.stem.lower() in (staging, draft.name) and path.suffix in (".sql", ".py", ".csv")
    ]
    for path in (*files, *namesakes):
        if path.exists() or path.is_symlink():
            raise UsageError(f"{path} exists, and nothing is overwritten. Choose another --dataset")
    return files


def flow(value: object) -> str:
    """A value as YAML on one line."""
    text = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, sort_keys=False, width=sys.maxsize)
    return text.strip()[1:-1]


def _model_folders(project: Project) -> list[Path]:
    return [project.root / name for name in project.settings.get("model-paths") or ["models"]]


def _sources(project: Project) -> Iterator[tuple[Path, dict[str, Any]]]:
    for folder in _model_folders(project):
        for path in sorted([*folder.rglob("*.yml"), *folder.rglob("*.yaml")]):
            # dbt will report a broken file better than this could.
            with suppress(UsageError):
                yield from ((path, one) for one in read_yaml(path).get("sources") or [] if isinstance(one, dict))
