"""What `from_table` settles of a dataset: it is a snapshot, and its controls are the table's own count and sums."""

import re
from typing import Any

from crossfoot.declarations.columns import Column
from crossfoot.declarations.controls import Control

TOTALS, GONE, COUNT = "__totals", "__gone", "crossfoot_rows"
DELETED = re.compile(r"(?i)_fivetran_deleted|_ab_cdc_deleted_at|_sdc_deleted_at")
MAY_BE_DELETED = re.compile(r"(?i)_*(is_)?deleted(_at|_on)?")


def with_capture_settings(given: dict[str, Any]) -> dict[str, Any]:
    if given.get("mode", "snapshot") != "snapshot":
        raise ValueError("`from_table` contradicts `mode: changes`, since a row that leaves the table is deleted")
    resource = f"{given['name']}{TOTALS}"
    if any(dict(control).get("resource") != resource for control in given.get("controls") or []):
        raise ValueError("a dataset with `from_table` has the table's own count and sums, and takes no `controls`")
    columns = map(Column.model_validate, given["columns"])
    summed = [each.name for each in columns if each.is_money and not (each.expression or each.is_given_by_file)]
    controls = [Control(resource=resource, count=COUNT, lines="summed")]
    # A table may leave an amount empty, which a file's total may not.
    controls += [Control(resource=resource, sums=[n], covers=f'"{n}" is not null', lines="summed") for n in summed]
    return given | {"mode": "snapshot", "records": "true", "controls": controls}
