"""A dataset's declaration as the gate's macros get it: with its defaults filled in, so that they repeat none."""

import re
from itertools import pairwise
from typing import Any

from crossfoot.declarations.controls import Control
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake.feed_receipt import Receipt
from crossfoot.intake.file_names import (
    named_daily,
    named_ends,
    named_ranges,
    named_starts,
    new_words,
    resent_deliveries,
    retitled_ranges,
)
from crossfoot.intake.proofs import Proof

CREATION = re.compile(r"(?i)creat|placed|order_?date")
KIND = re.compile(r"(?i)(?:^|_)(?:type|kind|typ|tipo)$|(?:buchungs|umsatz)art")
LINE_NUMBER = re.compile(r"(?i)(?:^|_)(?:line|item|pos(?:ition)?|seq(?:uence)?|row)(?:_?(?:no|nr|num|number|id))?$")


def gate_terms(receipt: Receipt, dataset: Dataset, versions: str, proofs: list[Proof]) -> dict[str, Any]:
    terms = dataset.model_dump(mode="json")
    derived = ("table", "identity", "key_column", "required", "group_listings", "dated_by", "rolled", "status_columns")
    overlap = _overlap_check(dataset, proofs)
    is_proved_whole = any(control.is_of_all_rows for control in dataset.controls)
    replaces_days = (
        dataset.dated_by in dataset.replaces_by and dataset.column(str(dataset.dated_by)).data_type == "date"
    )
    return {
        **terms,
        **{name: getattr(dataset, name) for name in derived},
        "controls": [given | _control(receipt, dataset, index) for index, given in enumerate(terms["controls"])],
        "changed_at": dataset.stored_changed_at,
        "proofs": [vars(proof) for proof in proofs],
        "overlap_check": overlap,
        "kind_columns": [each.name for each in dataset.columns if KIND.search(each.name)],
        "document_key": _document_key(dataset),
        "may_change_case": dataset.mode == "changes"
        and [dataset.column(name).data_type for name in dataset.key] == ["varchar"]
        and bool(dataset.dated_by and dataset.rolled and not dataset.occurrence),
        "named_ranges": [*named_ranges(receipt, dataset), *retitled_ranges(receipt, dataset)],
        "named_starts": named_starts(receipt, dataset) if dataset.dated_by in dataset.key or dataset.overlap else [],
        "named_daily": named_daily(receipt, dataset),
        "is_proved_whole": is_proved_whole,
        "named_ends": [] if is_proved_whole else named_ends(receipt, dataset),
        "is_dated_by_creation": bool(CREATION.search(dataset.dated_by or "")),
        "new_words": new_words(receipt, dataset),
        "undated": [each.number for each in receipt.landed if not each.created and each.sequence is None],
        "resent": resent_deliveries(receipt, dataset) if overlap and not overlap["proved"] else [],
        "replaces_unproved_days": replaces_days and not proofs and not dataset.group_listings and not dataset.version,
        "replaces_unproved_groups": bool(dataset.replaces_by and dataset.overlap)
        and not replaces_days
        and not dataset.group_listings,
        "may_skip_days": dataset.mode == "changes"
        and bool(dataset.dated_by)
        and not proofs
        and not receipt.feed.calendar,
        "has_several_files": _has_several_files(receipt, dataset),
        "timezone": receipt.feed.timezone,
        "versions": versions,
        "arrived": bool(receipt.landed),
        "checkpoint": len(receipt.imported),
        "is_first": not receipt.imported and len(receipt.landed) == 1,
    }


def _control(receipt: Receipt, dataset: Dataset, index: int) -> dict[str, Any]:
    control, names = dataset.controls[index], list(map(_name, dataset.controls))
    # A control inside a file speaks for that file, so two files' errors cannot cancel.
    is_in_each_file = not control.resource and control.scope == "delivery"
    by_file = ["_file"] if is_in_each_file and _has_several_files(receipt, dataset) else []
    # Stored versions have no sides but their signs, which a reversal contradicts.
    sided = [n for n in dataset.sided(control) if control.scope == "delivery" or not dataset.column(n).reversals]
    return {
        "name": f"{names[index]} #{index + 1}" if names.count(names[index]) > 1 else names[index],
        "table": f"{dataset.table}_c{index}",
        "grain": by_file + dataset.grain(control),
        "sided": sided,
        "is_compared": not control.is_only_a_closing,
        "speaks_for_all_of": _spoken_for(receipt, dataset, control),
    }


def _document_key(dataset: Dataset) -> list[str]:
    """Where records are the numbered lines of orders or journals, and nothing says how a line is taken away."""
    is_told = dataset.overlap or dataset.replaces_by or dataset.version or dataset.changed_at or dataset.occurrence
    return dataset.key[:-1] if dataset.mode == "changes" and not is_told and LINE_NUMBER.search(dataset.key[-1]) else []


def _has_several_files(receipt: Receipt, dataset: Dataset) -> bool:
    return any(len(delivery.paths_of(dataset)) > 1 for delivery in receipt.landed)


def _name(control: Control) -> str:
    name = control.resource or "trailer"
    return f"{name} (position)" if control.scope == "position" else name


def _spoken_for(receipt: Receipt, dataset: Dataset, control: Control) -> list[int]:
    """The pending deliveries that a control covers whole. One of several parts cannot tell that another is lost."""
    # A table that is half reloaded has a count that agrees with it.
    if not control.is_of_all_rows or dataset.from_table:
        return []
    return [
        delivery.number
        for before, delivery in pairwise(receipt.imported[-1:] + receipt.landed)
        if control.scope == "position"
        or all(
            len(each.paths_named(control.resource, control.files) if control.resource else each.paths_of(dataset)) <= 1
            for each in (before, delivery)
        )
    ]


def _overlap_check(dataset: Dataset, proofs: list[Proof]) -> dict[str, Any] | None:
    key = [dataset.column(name) for name in dataset.key]
    is_keyed_by_content = dataset.occurrence or any(column.is_money for column in key)
    is_dated = dataset.dated_by in dataset.key or (dataset.occurrence and dataset.dated_by)
    if dataset.mode == "snapshot" or not (dataset.overlap or is_keyed_by_content):
        return None
    proof = next((proof for proof in proofs if not proof.covers), None)
    whole_days = not dataset.overlap or dataset.overlap.whole_days
    if proof and not whole_days:
        return None
    by = [*(dataset.overlap.by if dataset.overlap else []), *(proof.grain if proof else []), *dataset.replaces_by]
    by += [column.name for column in key if column.is_given_by_file]
    by += [column.currency_column for column in key if column.currency_column]
    return {
        "by": [name for name in dict.fromkeys(by) if name != dataset.dated_by],
        "whole_days": whole_days,
        # With no days to go by, only a file that is plainly an earlier one again can be held to that one's lines.
        "when": dataset.overlap.when if dataset.overlap else "always" if is_dated else "resent",
        "cumulative": bool(dataset.overlap and dataset.overlap.cumulative),
        "proved": proof and proof.amount,
    }
