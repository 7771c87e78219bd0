"""The dbt package that travels with the wrapper, and its copy in a user's project."""

import os
import shutil
from pathlib import Path

import yaml

from crossfoot.base.failures import UsageError
from crossfoot.dbt_bridge.project import Project, read_yaml

_IN_WHEEL = Path(__file__).parents[1] / "bundled"
BUNDLED = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[3]
PARTS = ("macros", "models/crossfoot", "tests/crossfoot", "tests/generic")
VENDORED = Path("vendor/crossfoot")


def _contents(root: Path) -> dict[Path, bytes]:
    files = (path for part in PARTS for path in (root / part).rglob("*") if path.suffix in (".sql", ".yml", ".md"))
    files = (path for path in files if not path.name.startswith("."))
    return {path.relative_to(root): path.read_bytes().replace(b"\r\n", b"\n") for path in files}


def vendor(root: Path) -> bool:
    """Copy the package, without the samples, into a project. Says whether anything changed."""
    folder = root / VENDORED
    bundled = _contents(BUNDLED)
    if (folder / "dbt_project.yml").is_file() and _contents(folder) == bundled:
        return False
    for part in PARTS:
        shutil.rmtree(folder / part, ignore_errors=True)
    for path, content in bundled.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    settings = read_yaml(BUNDLED / "dbt_project.yml")
    kept = {name: settings[name] for name in ("name", "version", "require-dbt-version", "flags", "on-run-end")}
    kept["models"] = {"crossfoot": {"crossfoot": settings["models"]["crossfoot"]["crossfoot"]}}
    header = "# This folder is written by `crossfoot init`. Run that again to update it; do not edit it.\n"
    (folder / "dbt_project.yml").write_text(header + yaml.safe_dump(kept, sort_keys=False), encoding="utf-8")
    return True


def install(project: Project) -> Path:
    """Do for the vendored package what `dbt deps` would, with no network, and return where dbt will find it."""
    installed = project.packages / "crossfoot"
    if not installed.exists() and (project.root / VENDORED).is_dir():
        installed.parent.mkdir(exist_ok=True)
        installed.unlink(missing_ok=True)
        installed.symlink_to(os.path.relpath(project.root / VENDORED, installed.parent), target_is_directory=True)
    return installed


def require_matching(project: Project) -> None:
    """The wrapper reads what the macros write, so the two must be of one release."""
    if project.name == "crossfoot":
        return
    installed = install(project)
    if not installed.is_dir():
        raise UsageError("the crossfoot dbt package is not installed in this project. Run `crossfoot init .`")
    if _contents(installed) != _contents(BUNDLED):
        raise UsageError(
            f"the dbt package in {installed.relative_to(project.root)} is not the one that this crossfoot command was "
            "released with. Run `crossfoot init .` to update vendor/crossfoot, or install matching versions of the two"
        )
