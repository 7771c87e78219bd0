"""Start a project, or give an existing one what it lacks."""

import re
from pathlib import Path

import yaml

from crossfoot.base.failures import UsageError
from crossfoot.base.records import Record
from crossfoot.dbt_bridge import package
from crossfoot.dbt_bridge.project import Project, read_yaml

TEMPLATES = Path(__file__).parent / "project_files"
SAMPLE_FOLDERS = ("deliveries", "models", "seeds", "snapshots", "tests")
PLUGIN_ADVICE = "For feeds on DuckDB, add `plugins: [{module: crossfoot.plugin}]` to the target in profiles.yml."


class Started(Record):
    project: Path
    written: list[str]
    next: list[str]
    """What is left for the user to do."""


def init(root: Path, example: bool) -> Started:
    """Nothing of the user's is replaced."""
    is_new = not (root / "dbt_project.yml").exists()
    files = _starting_files(root, is_new, example) | (_samples() if example else {})
    if example and not is_new:
        raise UsageError(f"{root} is already a dbt project; the samples go in a new folder")
    written = []
    for name, content in files.items():
        if not (root / name).exists():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
            written.append(name)
    project = Project(root)
    if project.name == "crossfoot":
        return Started(project=project.root, written=written, next=[])
    advice: list[str] = []
    if _lists_package(root) != "elsewhere":
        if package.vendor(root):
            written.append(f"{package.VENDORED}/")
        written += _add_package(root, advice)
        package.install(project)
    written += _ignore_state(root)
    if not is_new:
        advice += ["Mark each model to publish with `meta: {crossfoot: {publish: true}}`.", PLUGIN_ADVICE]
    return Started(project=project.root, written=written, next=advice)


def _starting_files(root: Path, is_new: bool, example: bool) -> dict[str, bytes]:
    files = {
        ".github/workflows/crossfoot.yml": (TEMPLATES / "workflow.yml").read_bytes(),
        ".pre-commit-config.yaml": (TEMPLATES / "pre-commit-config.yaml").read_bytes(),
    }
    if not is_new:
        project = Project(root)
        seeds = project.settings.get("seed-paths", ["seeds"])[0]
        return files | (
            {} if project.roles_file() else {f"{seeds}/crossfoot_roles.csv": b"domain,role,person,may_sign\n"}
        )
    name = re.sub(r"\W+", "_", root.resolve().name.lower(), flags=re.ASCII).strip("_")
    name = name if re.match("[a-z]", name) and name not in ("crossfoot", "dbt") else f"my_{name}".rstrip("_")
    bundled = read_yaml(package.BUNDLED / "dbt_project.yml")
    settings = {
        "name": name,
        "version": "1.0.0",
        "profile": name,
        "clean-targets": ["target"],
        "flags": bundled["flags"],
    }
    profile = (package.BUNDLED / "profiles.yml").read_bytes().replace(b"crossfoot:", f"{name}:".encode(), 1)
    return files | {
        "dbt_project.yml": yaml.safe_dump(
            settings | ({"vars": bundled["vars"]} if example else {}), sort_keys=False
        ).encode(),
        "profiles.yml": profile,
        ".gitattributes": b"# Deliveries are hashed, so their line ends must stay as they are.\ndeliveries/** -text\n",
        "seeds/crossfoot_roles.csv": b"domain,role,person,may_sign\n",
    }


def _samples() -> dict[str, bytes]:
    files = {}
    for path in sorted(path for folder in SAMPLE_FOLDERS for path in (package.BUNDLED / folder).rglob("*")):
        name = path.relative_to(package.BUNDLED).as_posix()
        if path.is_file() and not name.startswith(tuple(f"{part}/" for part in package.PARTS)):
            files[name] = _switched_on(path) if path.suffix in (".sql", ".yml") else path.read_bytes()
    return files


def _switched_on(path: Path) -> bytes:
    text = re.sub(r"(?m)^.*project_name == 'crossfoot'.*\n", "", path.read_text(encoding="utf-8"))
    # The switch may have been all that its `config:` held.
    return re.sub(r"(?m)^( *)config:\n(?!\1 )", "", text).lstrip("\n").encode()


def _package_file(root: Path) -> Path:
    dependencies = root / "dependencies.yml"
    return dependencies if dependencies.exists() and "packages" in read_yaml(dependencies) else root / "packages.yml"


def _lists_package(root: Path) -> str | None:
    file = _package_file(root)
    listed = (read_yaml(file).get("packages") or []) if file.exists() else []
    if not isinstance(listed, list) or not all(isinstance(entry, dict) for entry in listed):
        raise UsageError(f"{file}: `packages` must be a list of mappings, such as `- package: dbt-labs/dbt_utils`")
    if {"local": package.VENDORED.as_posix()} in listed:
        return "vendored"
    local_names = {
        read_yaml(path).get("name")
        for entry in listed
        if (path := root / entry.get("local", "?") / "dbt_project.yml").is_file()
    }
    remote = any("crossfoot" in str(entry).lower() for entry in listed if "local" not in entry)
    return "elsewhere" if remote or "crossfoot" in local_names else None


def _add_package(root: Path, advice: list[str]) -> list[str]:
    if _lists_package(root):
        return []
    file, entry = _package_file(root), f"- local: {package.VENDORED.as_posix()}"
    text = file.read_text(encoding="utf-8") if file.exists() else ""
    if not (read_yaml(file) if text else {}):
        changed = f"{text}packages:\n  {entry}\n"
    else:
        # Edited as text, so that the user's comments stay.
        changed = re.sub(r"(?m)^(packages:[^\n\[]*\n(?:\s*#.*\n|\s*\n)*)( *)(?=- )", rf"\1\2{entry}\n\2", text, count=1)
    if changed == text:
        advice.append(f"Add `{entry}` to the packages in {file.name}.")
        return []
    file.write_text(changed, encoding="utf-8")
    return [file.name]


def _ignore_state(root: Path) -> list[str]:
    file = root / ".gitignore"
    text = file.read_text(encoding="utf-8") if file.exists() else ""
    present = {line.strip().strip("/") for line in text.splitlines()}
    lacking = [
        name
        for name in ("target/", "dbt_packages/", "logs/", "warehouse/", ".user.yml")
        if name.strip("/") not in present
    ]
    if lacking:
        with file.open("a", encoding="utf-8") as appended:
            appended.write(("\n" if text[-1:] not in ("", "\n") else "") + "".join(f"{name}\n" for name in lacking))
    return [file.name] if lacking else []
