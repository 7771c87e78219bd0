"""The base of every declaration: an unknown or contradictory setting is an error that names it."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from crossfoot.base.failures import UsageError

META_KEYS = ("crossfoot", "crossfoot_feed")


def suggestion(word: str, known: Iterable[str]) -> str:
    choices = sorted(known)
    close = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"did you mean `{close[0]}`?" if close else f"the choices are: {', '.join(choices) or 'none'}"


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"`{name}` is not a time zone; write one such as Asia/Kolkata or UTC") from None
    return name


Zone = Annotated[str, AfterValidator(_zone)]
Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    NOT_FOR_USERS: ClassVar[tuple[str, ...]] = ()
    """The fields that dbt or a run fills in."""

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_settings(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            for name in given:
                if name not in cls.model_fields:
                    raise ValueError(f"unknown setting `{name}`; {suggestion(str(name), cls.writable())}")
        return given

    @classmethod
    def writable(cls) -> list[str]:
        return [name for name in cls.model_fields if name not in cls.NOT_FOR_USERS]


S = TypeVar("S", bound=Settings)


def parse(kind: type[S], given: object, where: str, **known: object) -> S:
    """Check the settings `given` at `where`, together with the `known` facts that dbt holds elsewhere."""
    if not isinstance(given, Mapping):
        raise UsageError(f"{where}: expected a mapping of settings, found `{given}`")
    if clash := sorted(given.keys() & set(kind.NOT_FOR_USERS)):
        raise UsageError(f"{where}: `{clash[0]}` does not belong under meta")
    try:
        return kind.model_validate({**given, **known})
    except ValidationError as error:
        raise UsageError(f"{where}: {describe(error)}") from None


def known_zone(given: object, where: str) -> str:
    try:
        return str(TypeAdapter(Zone).validate_python(given))
    except ValidationError as error:
        raise UsageError(f"{where}: {describe(error)}") from None


def describe(error: ValidationError) -> str:
    problems = []
    for problem in error.errors():
        path = ".".join(str(part) for part in problem["loc"])
        text = "is required" if problem["type"] == "missing" else problem["msg"].removeprefix("Value error, ")
        problems.append(f"`{path}`: {text}" if path else text)
    return "; ".join(problems)


def meta_of(node: Any, where: str) -> dict[str, Any]:
    """A node's or column's meta. A misspelt top-level key would switch every check off, so it is refused."""
    meta = {**(node.meta or {}), **(node.config.meta or {})}
    for name in meta.keys() - set(META_KEYS):
        if close := difflib.get_close_matches(str(name).lower(), META_KEYS, n=1, cutoff=0.85):
            raise UsageError(f"{where}: unknown meta key `{name}`; did you mean `{close[0]}`?")
    return meta
