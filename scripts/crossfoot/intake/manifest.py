"""A delivery's manifest: a Frictionless Data Package."""

import hashlib
import json
import re
from datetime import datetime
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from pydantic import AliasChoices, BaseModel, Field, ValidationError, field_validator, model_validator

from crossfoot.declarations.settings import describe

MANIFEST = "datapackage.json"
MAX_MANIFEST_BYTES = 8 * 2**20
DIGEST_LENGTHS = {"md5": 32, "sha1": 40, "sha224": 56, "sha256": 64, "sha384": 96, "sha512": 128}

Count = Annotated[int, Field(ge=0, lt=2**63)]


class InvalidManifestError(Exception):
    pass


def plain_name(name: str) -> str:
    return name.strip().lower().replace("-", "_")


def is_inside(path: str) -> bool:
    return bool(path) and not re.search(r"^[/~]|^\w+:|[*?\\\x00]", path) and ".." not in PurePosixPath(path).parts


class Resource(BaseModel):
    name: str
    path: str
    hash: str
    rows: Count | None = Field(None, validation_alias=AliasChoices("rows", "count_of_rows"))
    bytes: Count | None = None
    format: str | None = None
    encoding: str | None = None
    dialect: dict[str, Any] | str = {}
    table_schema: Any = Field(None, alias="schema")
    """Judged only when the file is read. This and `dialect` may be the name of a JSON file."""
    extrapaths: list[str] = []
    """The parts after the first, under the name that frictionless-py gives them."""

    @model_validator(mode="before")
    @classmethod
    def _from_path_array(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(paths := given.get("path"), list) and paths:
            if given.get("extrapaths"):
                raise ValueError("give a `path` array or `extrapaths`, not both")
            return given | {"path": paths[0], "extrapaths": paths[1:]}
        return given

    @field_validator("path")
    @classmethod
    def _stays_inside(cls, path: str) -> str:
        if not is_inside(path):
            raise ValueError(f"`{path}` must name one file inside the delivery's folder, and no URL or pattern")
        return str(PurePosixPath(path))

    @field_validator("extrapaths")
    @classmethod
    def _all_stay_inside(cls, paths: list[str]) -> list[str]:
        return [cls._stays_inside(path) for path in paths]

    @field_validator("hash")
    @classmethod
    def _is_a_digest(cls, given: str) -> str:
        algorithm, _, digest = given.strip().lower().rpartition(":")
        algorithm = algorithm.replace("-", "") or "md5"
        if len(digest) != DIGEST_LENGTHS.get(algorithm) or not re.fullmatch("[0-9a-f]+", digest):
            raise ValueError(f"`{given}` is not a digest such as sha256:<64 hex digits>; with no prefix it is MD5")
        return f"{algorithm}:{digest}"

    @property
    def algorithm(self) -> str:
        return self.hash.partition(":")[0]

    @property
    def paths(self) -> list[str]:
        """Every file that holds a part of it. The first is `path`, which stands for the whole."""
        return [self.path, *self.extrapaths]


class Manifest(BaseModel):
    resources: list[Resource] = Field(min_length=1)
    created: datetime | None = None
    sequence: Count | None = None
    count_of_rows: Count | None = None
    crossfoot: dict[str, Any] = {}

    @field_validator("created", mode="before")
    @classmethod
    def _is_iso(cls, given: object) -> datetime | None:
        moment = None if given is None else datetime.fromisoformat(str(given))
        if moment and not 1900 <= moment.year < 9000:
            raise ValueError(f"`{given}` is not a plausible time")
        return moment

    @model_validator(mode="after")
    def _lists_each_file_once(self) -> Self:
        seen: set[str] = set()
        for path in (path for resource in self.resources for path in resource.paths):
            if path in seen:
                raise ValueError(f"`{path}` is listed twice")
            seen.add(path)
        return self

    @property
    def descriptors(self) -> set[str]:
        """The files that hold a listed file's dialect or schema."""
        described = [given for resource in self.resources for given in (resource.dialect, resource.table_schema)]
        return {str(PurePosixPath(given)) for given in described if isinstance(given, str)}

    @property
    def packed(self) -> bool:
        """Whether `pack` made some digest here, so that it says nothing of the transfer."""
        return bool(self.crossfoot.get("packed"))

    @property
    def digest(self) -> str:
        """Stands for the delivery's exact bytes, once they have been verified."""
        claims = sorted((plain_name(resource.name), resource.path, resource.hash) for resource in self.resources)
        return hashlib.sha256(json.dumps([claims, self.created, self.sequence], default=str).encode()).hexdigest()

    def created_in(self, zone: ZoneInfo) -> datetime | None:
        return self.created and self.created.replace(tzinfo=self.created.tzinfo or zone)

    def matching(self, name: str, pattern: str | None) -> list[Resource]:
        return [resource for resource in self.resources if belongs(resource.name, resource.path, name, pattern)]


@lru_cache(maxsize=50_000)
def belongs(resource: str, path: str, name: str, pattern: str | None) -> bool:
    """Whether a listed file is for the dataset or control with that name and `files` pattern."""
    spellings = (resource, path, PurePosixPath(path).name)
    matches = bool(pattern and any(fnmatchcase(text.lower(), pattern.lower()) for text in spellings))
    return matches or plain_name(resource) == plain_name(name)


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        if not path.is_file() or path.stat().st_size > MAX_MANIFEST_BYTES:
            raise InvalidManifestError(f"{MANIFEST} must be a file of at most {MAX_MANIFEST_BYTES // 2**20} MiB")
        return Manifest.model_validate(json.loads(path.read_bytes(), object_pairs_hook=_without_repeats))
    except ValidationError as error:
        raise InvalidManifestError(f"{MANIFEST}: {describe(error)[:2000]}") from None
    except (OSError, ValueError, RecursionError) as error:
        raise InvalidManifestError(f"{MANIFEST} cannot be read as JSON: {error}") from None


def read_descriptor(folder: Path, given: Any) -> Any:
    """A dialect or a schema, from the JSON file that it names. A name that leads to none is returned as it is."""
    if not isinstance(given, str) or not is_inside(given):
        return given
    path = folder / given
    try:
        if (
            path.is_file()
            and path.resolve().is_relative_to(folder.resolve())
            and path.stat().st_size <= MAX_MANIFEST_BYTES
        ):
            found = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
            return found if isinstance(found, dict) else given
    except (OSError, ValueError, RecursionError):
        return given
    return given


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if found.setdefault(name, value) != value:
            raise ValueError(f"`{name}` is given twice, with different values")
    return found
