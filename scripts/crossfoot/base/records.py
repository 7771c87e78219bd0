"""Typed records, and the plain form in which they are printed as JSON or digested."""

import hashlib
import json
from dataclasses import dataclass, field, fields, is_dataclass
from datetime import date
from decimal import Decimal
from typing import Any, dataclass_transform

from pydantic import BaseModel

from crossfoot.base.money import plain_number

JsonObject = dict[str, Any]
"""A value whose shape a project's own declarations or columns decide."""


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
class Record:
    """Each subclass is a frozen dataclass, made by keyword. A field with `repr=False` is for Crossfoot's own use."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)


def as_plain(value: object) -> Any:
    """With every record as a dict of the fields that are shown."""
    if isinstance(value, BaseModel):
        return value.model_dump(by_alias=True)
    if is_dataclass(value):
        # A name that Python reserves, such as `class`, ends in an underscore.
        return {each.name.rstrip("_"): as_plain(getattr(value, each.name)) for each in fields(value) if each.repr}
    if isinstance(value, dict):
        return {name: as_plain(item) for name, item in value.items()}
    return [as_plain(item) for item in value] if isinstance(value, list | tuple) else value


def as_json(value: object, indent: int | None = None) -> str:
    return json.dumps(as_plain(value), default=_as_json_value, indent=indent)


def _as_json_value(value: object) -> object:
    if isinstance(value, date):
        return value.isoformat()
    return plain_number(value) if isinstance(value, Decimal) else str(value)


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]
