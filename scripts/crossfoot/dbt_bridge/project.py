"""A dbt project and one of its targets, as the command line names them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from crossfoot.base.failures import UsageError
from crossfoot.declarations.roles import Roles, read_roles

Folder = str | os.PathLike[str] | None


def _from_environment(setting: str) -> str | None:
    return os.environ.get(f"DBT_ENGINE_{setting}") or os.environ.get(f"DBT_{setting}") or None


@dataclass
class Project:
    root: Path
    profiles_dir: Path | None = None
    target_name: str | None = None
    cli_vars: Mapping[str, Any] = field(default_factory=dict)
    profile_name: str | None = None

    def __post_init__(self) -> None:
        self.root = self.root.resolve()
        if not (self.root / "dbt_project.yml").is_file():
            raise UsageError(
                f"{self.root} has no dbt_project.yml. Pass --project-dir, or start one with `crossfoot init`"
            )
        beside = self.root if (self.root / "profiles.yml").is_file() else Path.home() / ".dbt"
        self.profiles_dir = (self.profiles_dir or beside).resolve()

    @cached_property
    def settings(self) -> dict[str, Any]:
        """dbt_project.yml, unrendered."""
        return read_yaml(self.root / "dbt_project.yml")

    @property
    def name(self) -> str:
        return str(self.settings.get("name"))

    @cached_property
    def declared_variables(self) -> dict[str, Any]:
        """The root project's vars, as dbt_project.yml has them."""
        declared = self.settings.get("vars") or {}
        own = declared.get(self.name) or {} if isinstance(declared, dict) else None
        if not isinstance(own, dict):
            raise UsageError(f"dbt_project.yml: `vars`, and `{self.name}` under it, must be mappings")
        return {**declared, **own}

    @cached_property
    def variables(self) -> dict[str, Any]:
        """Its `crossfoot_` vars, with Jinja such as env_var() filled in."""
        ours = {
            name: value
            for name, value in {**self.declared_variables, **self.cli_vars}.items()
            if str(name).startswith("crossfoot_")
        }
        rendered: dict[str, Any] = self.render(ours)
        return rendered

    @cached_property
    def target(self) -> "Target":
        assert self.profiles_dir
        path = self.profiles_dir / "profiles.yml"
        name = self.profile_name or _from_environment("PROFILE") or str(self.render(self.settings.get("profile")))
        profile = read_yaml(path).get(name)
        if not isinstance(profile, dict) or not isinstance(profile.get("outputs"), dict):
            raise UsageError(f"{path} has no profile `{name}` with `outputs`")
        chosen = self.target_name or str(self.render(profile.get("target", "default")))
        if not isinstance(profile["outputs"].get(chosen), dict):
            raise UsageError(f"{path} has no target `{chosen}`; it has {', '.join(profile['outputs'])}")
        return Target(name, chosen, self.render(profile["outputs"][chosen]))

    @property
    def home(self) -> Path:
        """Where this target's committed state, reports and lock are."""
        folder = self.variables.get("crossfoot_read_from") or self.variables.get("crossfoot_home")
        return self.root / str(folder or Path("warehouse", self.target.name))

    @property
    def packages(self) -> Path:
        return self.root / str(self.render(self.settings.get("packages-install-path", "dbt_packages")))

    @classmethod
    def found(cls, root: Folder, profiles_dir: Folder, target: str | None, cli_vars: Mapping[str, Any]) -> "Project":
        """What is not given comes from dbt's environment variables, as it does for dbt."""
        profiles = profiles_dir or _from_environment("PROFILES_DIR")
        root = root or _from_environment("PROJECT_DIR") or "."
        return cls(Path(root), Path(profiles) if profiles else None, target or _from_environment("TARGET"), cli_vars)

    def require_writable(self) -> None:
        if source := self.variables.get("crossfoot_read_from"):
            raise UsageError(f"`crossfoot_read_from` is set, so {source} is only read. Unset it to write")

    def roles(self) -> Roles:
        return read_roles(self.roles_file())

    def roles_file(self) -> Path | None:
        folders = [self.root / folder for folder in self.settings.get("seed-paths", ["seeds"])]
        return next((path for folder in folders for path in folder.rglob("crossfoot_roles.csv")), None)

    def render(self, value: Any) -> Any:
        """Fill in Jinja as dbt does in a profile. Importing dbt takes a second, so plain values skip it."""
        if "{{" not in str(value) and "{%" not in str(value):
            return value
        from dbt.config.renderer import ProfileRenderer
        from dbt_common.context import set_invocation_context
        from dbt_common.exceptions import DbtBaseException

        set_invocation_context(os.environ)
        try:
            return ProfileRenderer(dict(self.cli_vars)).render_data({"value": value})["value"]
        except DbtBaseException as error:
            raise UsageError(str(error)) from None


@dataclass(frozen=True)
class Target:
    profile: str
    name: str
    settings: dict[str, Any] = field(repr=False)

    @property
    def adapter(self) -> str:
        return str(self.settings.get("type"))

    @property
    def place(self) -> tuple[str, str]:
        """The database and schema where dbt builds by default."""
        credentials = self.credentials()
        return credentials.database, credentials.schema

    def credentials(self) -> Any:
        from dbt.config.profile import Profile
        from dbt_common.exceptions import DbtBaseException

        try:
            settings = {name: value for name, value in self.settings.items() if name != "threads"}
            return Profile._credentials_from_profile(settings, self.profile, self.name)
        except DbtBaseException as error:
            raise UsageError(str(error)) from None


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes()) or {}
    except yaml.MarkedYAMLError as error:
        # The error's own text quotes the line, which may hold a password.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UsageError(f"{path} is not valid YAML at line {line}") from None
    except (OSError, yaml.YAMLError) as error:
        raise UsageError(f"cannot read {path}: {error}") from None
    if not isinstance(content, dict):
        raise UsageError(f"{path} must hold a YAML mapping")
    return content
